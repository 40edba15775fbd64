//! Operators, by how tightly they bind.

use super::ast::{DiceExpr, Expr, ExprKind};
use super::cursor::{Parsed, Parser, leading_word};
use crate::diagnostic::Diagnostic;
use crate::dice::{Die, Term};
use crate::value::{Arithmetic, Comparison, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Loosest,
    Or,
    And,
    Not,
    Compare,
    Range,
    Sum,
    Product,
    Repeat,
    Power,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Infix {
    Or,
    And,
    Compare(Comparison),
    In,
    NotIn,
    Is,
    Range,
    Arithmetic(Arithmetic),
    Repeat,
}

/// Longer signs first.
const COMPARISONS: [(&str, Comparison); 9] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
    ("≠", Comparison::NotEqual),
    ("≤", Comparison::AtMost),
    ("≥", Comparison::AtLeast),
];

/// Books print a minus sign or a dash for a hyphen.
pub(super) const MINUS_SIGNS: [char; 5] = ['-', '−', '–', '—', '‑'];

impl Infix {
    fn level(self) -> Level {
        match self {
            Infix::Or => Level::Or,
            Infix::And => Level::And,
            Infix::Compare(_) | Infix::In | Infix::NotIn | Infix::Is => Level::Compare,
            Infix::Range => Level::Range,
            Infix::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => Level::Sum,
            Infix::Arithmetic(Arithmetic::Power) => Level::Power,
            Infix::Arithmetic(_) => Level::Product,
            Infix::Repeat => Level::Repeat,
        }
    }
}

fn is_number(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Literal(value) if value.is_number())
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.tighter_than(Level::Loosest)
    }

    fn tighter_than(&mut self, floor: Level) -> Parsed<Expr> {
        self.peek_below();
        let start = self.at;
        let mut left = self.prefixed()?;
        let mut has_compared = false;
        while let Some((infix, length)) = self.peek_infix().filter(|(infix, _)| infix.level() > floor) {
            let sign = self.at;
            self.advance(length);
            self.count_operator()?;
            if std::mem::replace(&mut has_compared, infix.level() == Level::Compare) && has_compared {
                let hint = "Join two comparisons with `and`, or test a range: `x in 3..5`.";
                return Err(self.mistake(sign, "Comparisons do not chain.", hint));
            }
            let kind = self.joined(left, infix, start, sign)?;
            left = self.node(start, kind);
        }
        Ok(left)
    }

    /// Reads the right side. The left began at `start`, and the operator at `sign`.
    fn joined(&mut self, left: Expr, infix: Infix, start: usize, sign: usize) -> Parsed<ExprKind> {
        let left = Box::new(left);
        let after_sign = self.at;
        let right = Box::new(match infix {
            Infix::Is => return Ok(ExprKind::Is(left, self.word("a kind, such as `number` or the name of a sheet")?)),
            Infix::Repeat => self.nested(Level::Product)?,
            Infix::Arithmetic(Arithmetic::Power) => self.nested(Level::Repeat)?,
            _ => self.tighter_than(infix.level())?,
        });
        Ok(match infix {
            Infix::Or => ExprKind::Or(left, right),
            Infix::And => ExprKind::And(left, right),
            Infix::Compare(comparison) => ExprKind::Compare(comparison, left, right),
            Infix::In | Infix::Is => ExprKind::In(left, right),
            Infix::NotIn => ExprKind::Not(Box::new(self.node(start, ExprKind::In(left, right)))),
            Infix::Range => ExprKind::Range(left, right),
            Infix::Repeat => ExprKind::Repeat { count: left, item: right },
            Infix::Arithmetic(operator) => {
                self.check_times(&left, &right, [start, sign, after_sign])?;
                ExprKind::Arithmetic(operator, left, right)
            }
        })
    }

    /// Catches the two ways of multiplying dice that books and rollers read differently.
    fn check_times(&mut self, left: &Expr, right: &Expr, [start, sign, after_sign]: [usize; 3]) -> Parsed<()> {
        let written = || (self.text[start..sign].trim(), self.written_since(after_sign).trim());
        match (self.text.as_bytes()[sign], &right.kind) {
            (b'x' | b'X', ExprKind::Dice(_) | ExprKind::Arithmetic(..)) if is_number(left) && right.has_dice() => {
                let (count, dice) = written();
                let hint = format!("Write `{count}#{dice}` for {count} rolls, or `{count}*{dice}` to multiply one.");
                Err(self.mistake(
                    start,
                    "`x` before dice repeats them in some rollers, and multiplies in others.",
                    hint,
                ))
            }
            (_, ExprKind::Arithmetic(Arithmetic::Multiply, bonus, factor)) if is_number(bonus) && is_number(factor) => {
                let product = written().1;
                if let Some(times) =
                    product.find(['×', 'x', 'X']).filter(|_| !product.starts_with('(') && left.has_dice())
                {
                    let (bonus, factor) = product.split_at(times);
                    let sum = format!("{}{bonus}", &self.text[start..self.end - product.len()]);
                    let message = format!("Only the {} is multiplied here, not the dice.", bonus.trim());
                    let hint = format!("To multiply the whole roll, write `({}){factor}`.", sum.trim());
                    self.noted.push(Diagnostic::warning(self.since(start), message).hint(hint));
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn nested(&mut self, floor: Level) -> Parsed<Expr> {
        self.inside(self.surroundings, |parser| parser.tighter_than(floor))
    }

    /// The operator that is next, and its length.
    fn peek_infix(&mut self) -> Option<(Infix, usize)> {
        let arithmetic = |operator, length| Some((Infix::Arithmetic(operator), length));
        match self.peek()? {
            b'+' | b'-' | b'*' | b'/' if self.byte(1) == b'=' => None,
            b'+' => arithmetic(Arithmetic::Add, 1),
            b'-' => arithmetic(Arithmetic::Subtract, 1),
            b'*' => arithmetic(Arithmetic::Multiply, 1),
            b'/' => arithmetic(Arithmetic::Divide, 1),
            b'^' => arithmetic(Arithmetic::Power, 1),
            b'x' | b'X' if self.is_at_times() => arithmetic(Arithmetic::Multiply, 1),
            b'#' => Some((Infix::Repeat, 1)),
            b'.' if self.byte(1) == b'.' => Some((Infix::Range, 2)),
            b'a' | b'o' | b'i' | b'n' => match self.peek_word() {
                "and" => Some((Infix::And, 3)),
                "or" => Some((Infix::Or, 2)),
                "in" => Some((Infix::In, 2)),
                "is" => Some((Infix::Is, 2)),
                "not" if leading_word(self.after_word()) == "in" => {
                    Some((Infix::NotIn, self.rest().len() - self.after_word().len() + 2))
                }
                _ => None,
            },
            b'=' | b'!' | b'<' | b'>' | 0x80.. => match self.rest().chars().next()? {
                sign @ '×' => arithmetic(Arithmetic::Multiply, sign.len_utf8()),
                sign @ '÷' => arithmetic(Arithmetic::Divide, sign.len_utf8()),
                sign if MINUS_SIGNS.contains(&sign) => arithmetic(Arithmetic::Subtract, sign.len_utf8()),
                _ => self.peek_comparison().map(|(sign, comparison)| (Infix::Compare(comparison), sign.len())),
            },
            _ => None,
        }
    }

    fn peek_comparison(&self) -> Option<(&'static str, Comparison)> {
        COMPARISONS.into_iter().find(|(sign, _)| self.rest().starts_with(sign))
    }

    pub(super) fn comparison_sign(&mut self) -> Option<Comparison> {
        let (sign, comparison) = self.peek_comparison()?;
        self.advance(sign.len());
        Some(comparison)
    }

    /// Whether the cursor is at the `x` of `3d6x10` or `3d6 x 10`.
    pub(super) fn is_at_times(&self) -> bool {
        let Some(factor) = self.rest().strip_prefix(['x', 'X']) else { return false };
        matches!(factor.trim_start_matches(' ').as_bytes(), [b'0'..=b'9' | b'(', ..] | [b'd' | b'D', b'0'..=b'9', ..])
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let (length, floor, wrap): (usize, Level, fn(Box<Expr>) -> ExprKind) = match self.byte(0) {
            b'n' if self.peek_word() == "not" => (3, Level::Not, ExprKind::Not),
            b's' if self.peek_word() == "secret" => (6, Level::Product, ExprKind::Secret),
            b'd' if self.byte(1) == b'e' && self.peek_word() == "decoy" => (5, Level::Product, ExprKind::Decoy),
            b'+' => (1, Level::Product, |operand| operand.kind),
            b'-' | 0x80.. if let Some(rest) = self.rest().strip_prefix(MINUS_SIGNS) => {
                (self.rest().len() - rest.len(), Level::Product, |operand| match operand.kind {
                    ExprKind::Literal(Value::Int(number @ 0..)) => ExprKind::Literal(Value::Int(-number)),
                    _ => ExprKind::Negate(operand),
                })
            }
            _ => return self.suffixed(),
        };
        self.advance(length);
        let operand = self.nested(floor)?;
        Ok(self.node(start, wrap(Box::new(operand))))
    }

    fn suffixed(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let mut expr = self.operand()?;
        loop {
            let kind = match self.peek() {
                Some(b'.') if self.byte(1) != b'.' => self.field(expr)?,
                Some(b'[') if self.is_touching() => self.index(expr)?,
                Some(b'%') => self.percent(expr)?,
                Some(b'-' | 0x80..) if self.is_touching() && self.eat_in_between_dashes() => self.chance_in(expr)?,
                _ => return Ok(expr),
            };
            self.count_operator()?;
            expr = self.node(start, kind);
        }
    }

    fn field(&mut self, target: Expr) -> Parsed<ExprKind> {
        self.advance(1);
        let start = self.at;
        let name = self.word("the name of a field")?;
        if self.byte(0) == b'(' {
            let hint = format!("Give the value to the rule instead: `{}(…)`.", name.text);
            return Err(self.mistake(start, "A field cannot be called.", hint));
        }
        Ok(ExprKind::Field(Box::new(target), name))
    }

    fn index(&mut self, target: Expr) -> Parsed<ExprKind> {
        let open = self.at;
        let keys = self.expressions("]")?;
        if keys.is_empty() {
            return Err(self.mistake(
                open,
                "These brackets need a key.",
                "Say what to look up, as in `armour[\"chain\"]`.",
            ));
        }
        Ok(ExprKind::Index(Box::new(target), keys))
    }

    fn percent(&mut self, number: Expr) -> Parsed<ExprKind> {
        let (sign, is_touching) = (self.at, self.is_touching());
        self.advance(1);
        let next = self.rest().trim_start_matches(' ');
        let word_follows = !is_touching && next.starts_with(char::is_alphabetic) && self.peek_infix().is_none();
        if word_follows || next.starts_with(|letter: char| letter.is_ascii_digit() || letter == '(') {
            return Err(self.mistake(sign, "`%` only makes a percentage.", "For a remainder, write `mod(a, b)`."));
        }
        Ok(ExprKind::Arithmetic(Arithmetic::Divide, Box::new(number), Box::new(Expr::literal(100, self.since(sign)))))
    }

    fn eat_in_between_dashes(&mut self) -> bool {
        let rest = self.rest();
        let after = rest.strip_prefix(MINUS_SIGNS).and_then(|rest| rest.strip_prefix("in")?.strip_prefix(MINUS_SIGNS));
        after.inspect(|after| self.advance(rest.len() - after.len())).is_some()
    }

    /// `2-in-6`, from after its second dash.
    fn chance_in(&mut self, chances: Expr) -> Parsed<ExprKind> {
        let sides = self.operand()?;
        let span = chances.span.to(sides.span);
        let mut die = DiceExpr { term: Term::plain(1, 6), count: None, sides: None, amounts: Vec::new() };
        match super::notation::fixed_size(&sides) {
            Some(sides) => die.term.die = Die::Sides(sides),
            None => die.sides = Some(sides),
        }
        die.term.validate().map_err(|fault| fault.into_diagnostic(span))?;
        let die = Expr { kind: ExprKind::Dice(Box::new(die)), span };
        Ok(ExprKind::Compare(Comparison::AtMost, Box::new(die), Box::new(chances)))
    }
}

impl Expr {
    fn has_dice(&self) -> bool {
        super::Node::Expr(self).any(&mut |node| matches!(node, super::Node::Expr(Expr { kind: ExprKind::Dice(_), .. })))
    }
}
