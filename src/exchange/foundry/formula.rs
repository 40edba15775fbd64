//! Dice in Foundry's dialect, where `x` explodes, `r` rerolls once and `d66` is one die of 66 sides.

use houserule_rules::dice::{Die, Explosion, FaceTest, Modifier, Term};
use houserule_rules::{Arithmetic, Comparison, Formula};

/// `None` if Foundry has no way to say it.
pub fn write(formula: &Formula) -> Option<String> {
    let (operator, left, right) = match formula {
        Formula::Number(number) => {
            return Some(if number.as_int().is_some_and(|whole| whole >= 0) {
                number.to_string()
            } else {
                format!("({number})")
            });
        }
        Formula::Dice(term) => return write_term(term),
        Formula::Combined(operator, sides) => (operator, &sides.0, &sides.1),
    };
    let is_sum = |side: &Formula| matches!(side, Formula::Combined(Arithmetic::Add | Arithmetic::Subtract, _));
    let is_compound = |side: &Formula| matches!(side, Formula::Combined(..));
    let side =
        |side: &Formula, bracketed: bool| write(side).map(|text| if bracketed { format!("({text})") } else { text });
    let (a, b) = match operator {
        Arithmetic::Add | Arithmetic::Subtract => (write(left)?, side(right, is_sum(right))?),
        _ => (side(left, is_compound(left))?, side(right, is_compound(right))?),
    };
    Some(match operator {
        Arithmetic::Add => format!("{a} + {b}"),
        Arithmetic::Subtract => format!("{a} - {b}"),
        Arithmetic::Multiply => format!("{a} * {b}"),
        Arithmetic::Divide => format!("{a} / {b}"),
        Arithmetic::FloorDivide => format!("floor({a} / {b})"),
        Arithmetic::CeilDivide => format!("ceil({a} / {b})"),
        Arithmetic::Min => format!("min({a}, {b})"),
        Arithmetic::Max => format!("max({a}, {b})"),
        Arithmetic::Power | Arithmetic::Modulo => return None,
    })
}

fn write_term(term: &Term) -> Option<String> {
    let mut text = match term.die {
        Die::Sides(sides) => format!("{}d{sides}", term.count),
        Die::Fudge => format!("{}df", term.count),
        Die::Digits(digits) => return (term.count == 1 && term.modifiers.is_empty()).then(|| digit_dice(digits)),
    };
    let test = |test: &FaceTest| match test.comparison {
        Comparison::NotEqual => None,
        _ if test.face < 0 => None,
        Comparison::Equal => Some(format!("={}", test.face)),
        other => Some(format!("{}{}", other.symbol(), test.face)),
    };
    for modifier in &term.modifiers {
        text += &match modifier {
            Modifier::KeepHighest(count) => format!("kh{count}"),
            Modifier::KeepLowest(count) => format!("kl{count}"),
            Modifier::DropHighest(count) => format!("dh{count}"),
            Modifier::DropLowest(count) => format!("dl{count}"),
            Modifier::RerollOnce(faces) => format!("r{}", test(faces)?),
            Modifier::Reroll(faces) => format!("rr{}", test(faces)?),
            Modifier::Count(faces) => format!("cs{}", test(faces)?),
            Modifier::Explode(Explosion::NewDie, None) => "x".to_owned(),
            Modifier::Explode(Explosion::NewDie, Some(faces)) => format!("x{}", test(faces)?),
            Modifier::Explode(..) => return None,
        };
    }
    Some(text)
}

fn digit_dice(digits: u8) -> String {
    let places = (1..u32::from(digits)).rev().map(|place| format!("1d6 * {} + ", 10u32.pow(place)));
    format!("({}1d6)", places.collect::<String>())
}

/// `None` for what is not plain dice, such as a reference to an actor's data.
pub fn read(text: &str) -> Option<Formula> {
    let bare = |text: &str| text.replace([' ', '(', ')'], "");
    if let Some(digits) =
        (2..=3).find(|&digits| bare(&digit_dice(digits)) == bare(text) && !text.trim_start_matches('(').contains('('))
    {
        return Formula::parse(&format!("d{}", "6".repeat(digits.into()))).ok();
    }
    let lower = text.to_ascii_lowercase();
    let words = lower.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && !"<>=".contains(letter));
    Formula::parse(&words.map(read_word).collect::<String>()).ok()
}

fn read_word(word: &str) -> String {
    let count = word.len() - word.trim_start_matches(|digit: char| digit.is_ascii_digit()).len();
    let Some(rest) = word[count..].strip_prefix('d') else { return word.to_owned() };
    let modifiers =
        rest.strip_prefix('f').unwrap_or_else(|| rest.trim_start_matches(|digit: char| digit.is_ascii_digit()));
    let sides = match &rest[..rest.len() - modifiers.len()] {
        "f" => "F".to_owned(),
        flat @ ("66" | "666") => format!("({flat})"),
        sides => sides.to_owned(),
    };
    let modifiers = modifiers.replace("rr", "R").replace('r', "ro").replace('R', "rr").replace('x', "!");
    let modifiers = ["ro", "rr", "!"].iter().fold(modifiers, |text, name| text.replace(&format!("{name}="), name));
    format!("{}d{sides}{modifiers}", &word[..count])
}
