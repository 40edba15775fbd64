use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn whole(text: &str) -> Span {
    Span::new(FileId(0), 0..text.len())
}

/// The tree with a bracket round every node.
fn outline(node: Node) -> String {
    let head = match node {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Literal(value) => value.quoted(),
            ExprKind::Name(name) => name.to_string(),
            ExprKind::Tag(tag) => format!("[{tag}]"),
            ExprKind::Dice(dice) => dice.term.to_string(),
            ExprKind::Arithmetic(operator, ..) => format!("{operator:?}"),
            ExprKind::Compare(comparison, ..) => comparison.symbol().into(),
            ExprKind::Field(_, name) => format!(".{}", name.text),
            ExprKind::Call(call) => format!("{}{}()", if call.base { "base." } else { "" }, call.name.text),
            other => variant(other),
        },
        Node::Statement(Statement { kind: StatementKind::Expr(expr), .. }) => return outline(Node::Expr(expr)),
        Node::Statement(statement) => variant(&statement.kind),
    };
    let mut children = Vec::new();
    node.push_children(&mut children);
    let children: Vec<_> = children.into_iter().map(outline).collect();
    if children.is_empty() { head } else { format!("({head} {})", children.join(" ")) }
}

fn variant(kind: &impl std::fmt::Debug) -> String {
    format!("{kind:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

#[track_caller]
fn assert_read(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let block = parse_typed(text, &mut Vec::new()).unwrap_or_else(|fault| panic!("{text}: {fault}"));
        let read: Vec<_> = block.statements.iter().map(|statement| outline(Node::Statement(statement))).collect();
        assert_eq!(read.join("; "), *expected, "{text}");
    }
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let fault = parse_typed(text, &mut Vec::new()).expect_err(text).to_string();
        assert!(fault.contains(expected), "{text:.80}: {fault}");
    }
}

#[test]
fn operators_bind_as_documented() {
    assert_read(&[
        ("a or b and not c == 1", "(Or a (And b (Not (== c 1))))"),
        ("x not in 1..n + 1", "(Not (In x (Range 1 (Add n 1))))"),
        ("1 - 2 - 3 * 4", "(Subtract (Subtract 1 2) (Multiply 3 4))"),
        ("6#d6 + 2#3#d8", "(Add (Repeat 6 1d6) (Repeat 2 (Repeat 3 1d8)))"),
        ("-2^2^-1", "(Negate (Power 2 (Power 2 -1)))"),
        ("secret d20 > who.nerve", "(> (Secret 1d20) (.nerve who))"),
        ("t[a, 2].1st%", "(Divide (.1st (Index t a 2)) 100)"),
        ("n-in-6", "(<= 1d6 n)"),
        ("on([P]) and base.f(+1, k = off)", "(And (on() [P]) (base.f() 1 no))"),
    ]);
}

#[test]
fn a_word_is_dice_only_if_all_of_it_is() {
    assert_read(&[
        ("d6_rounding; d20s; dfa; d6roll; d6xp; 2d6_table; d", "d6_rounding; d20s; dfa; d6roll; d6xp; 2d6_table; d"),
        ("d6kh; D6x10", "1d6kh1; (Multiply 1d6 10)"),
        ("d6!=3; d6!>4; d6! > 4", "(!= 1d6 3); 1d6!>4; (> 1d6! 4)"),
        ("4d6!pl1; 4d6!pk3; 4dFrr=-1", "4d6!dl1; 4d6!pkh3; 4dFrr(-1)"),
        ("(n)d(s)kh(k)", "(1d6kh1 n s k)"),
        ("(2)d(66)", "2d(66)"),
    ]);
}

#[test]
fn commas_group_thousands_except_between_items() {
    assert_read(&[("1,200.5", "2401/2"), ("f((1,000))", "(f() 1000)"), ("[1,200]", "(List 1 200)")]);
    let mut warnings = Vec::new();
    parse_typed("max(1,000) + max(1, 200) + max(1,20)", &mut warnings).unwrap();
    assert_eq!(warnings.len(), 1);
}

#[test]
fn lines_end_statements_except_after_operators_and_in_brackets() {
    assert_read(&[
        ("a +\n b\r\nf(1,\n 2,\n) // note", "(Add a b); (f() 1 2)"),
        ("if a { 1 }\nelse if b { 2 }\nelse { {} }\n-x", "(If a 1 (If b 2 Record)); (Negate x)"),
        ("repeat { x += 1 }\nuntil x\n{a: 1,\n\"b c\": 2}", "(RepeatUntil (Assign x 1) x); (Record 1 2)"),
    ]);
    assert_refused(&[("let x = a\n - b", "starts with an operator"), ("a\n + b", "starts with an operator")]);
}

#[test]
fn commands_are_names_unless_a_value_follows() {
    assert_read(&[
        (
            "after (a + b) * 2 do f(x); advance -1; secret say \"x\"",
            "(After (Multiply (Add a b) 2) x); (Advance -1); (Say \"x\")",
        ),
        (
            "after - 1; after = 2; fail in xs; after[1]",
            "(Subtract after 1); (Assign after 2); (In fail xs); (Index after 1)",
        ),
    ]);
}

#[test]
fn text_holds_code_at_any_depth() {
    assert_read(&[
        (r#""a {f("b {c}")}\{""#, r#"(Template "a " (f() (Template "b " c)) "{")"#),
        ("“curly”", "\"curly\""),
    ]);
}

#[test]
fn mistakes_say_what_to_write() {
    assert_refused(&[
        ("1 < x < 3", "do not chain"),
        ("a && b", "Write `and`"),
        ("7 % 2", "mod(a, b)"),
        ("if a = 1 { 2 }", "`==`"),
        ("f(1", "never closed"),
        ("\"abc", "never closed"),
        ("'abc'", "double quotes"),
        ("let d6 = 1", "cannot be a name"),
        ("let until = 1", "cannot be a name"),
        ("{a: 1, a: 2}", "twice"),
        ("ask \"Why?\"", "`default`"),
        ("rule f() { 1 }", "belongs in a rulebook"),
        ("2 d6", "as one word"),
        ("4d6 kh3", "as one word"),
        ("2.5d6", "whole numbers"),
        ("d6!>limit", "needs a face"),
        (" ", "nothing to roll"),
    ]);
}

#[test]
fn depth_is_limited_but_breadth_is_not() {
    for opener in ["(", "[", "-", "not ", "2^", "1#", "f(", "{a:", "\"{", "if ", "ask ", "while a {", "d("] {
        assert_refused(&[(&opener.repeat(100_000), "Nesting more than 128 deep")]);
    }
    for link in ["+1", ".a", "[1]", " or a", "%", "kh1"] {
        assert_refused(&[(&format!("d6[a]{}", link.repeat(100_000)).replace("[a]kh", "kh"), "1,000 operators")]);
    }
    assert_refused(&[(&format!("{}{{ 1 }}", "if a { 1 } else ".repeat(100_000)), "1,000 operators")]);
    let chains = format!("{}1{}", "(".repeat(100), format!("{})", "+1".repeat(900)).repeat(100));
    assert_refused(&[(&chains, "1,000 operators"), (&"9".repeat(400_000), "past the limit")]);
    for broad in
        [format!("[{}]", "a+1, ".repeat(5_000)), "a+1\n".repeat(5_000), "if a+1 { 1+1 } else ".repeat(500) + "{ 1 }"]
    {
        assert!(parse_typed(&broad, &mut Vec::new()).is_ok());
    }
}

#[test]
fn definitions_keep_their_marks_and_descriptions() {
    let text = "extends ../my base.md // why\nset [P] = off\n// Not this.\n\n// One,\n// two.\n\
        replace player action f(a: list of item from xs = [], b) { a }\n\
        sheet s extends t {\n  // Nerve.\n  secret n: number = 3d6 rolls f(self) was m\n  helper: text, w = 2\n}\n\
        expect f() with dice = [5] + 2#1, answers = [\"a\"], fails = \"x\", dark-dungeons.loads = on";
    let mut faults = Vec::new();
    let items = parse_rules(text, whole(text), &mut faults).items;
    assert_eq!(faults, []);
    let kinds: Vec<_> = items.iter().map(|item| &item.kind).collect();
    let [
        ItemKind::Extends(parent),
        ItemKind::Set(setting),
        ItemKind::Routine { replace: true, routine },
        ItemKind::Sheet { fields, .. },
        ItemKind::Expect(expectation),
    ] = kinds[..]
    else {
        panic!("{kinds:?}")
    };
    assert_eq!(
        [&parent.text, &setting.name.text, &expectation.settings[0].name.text],
        ["../my base.md", "[P]", "dark-dungeons.loads"]
    );
    assert_eq!([&items[2].description, &fields[0].description], ["One, two.", "Nerve."]);
    assert!(routine.for_players && routine.is_action && routine.parameters[0].choices.is_some());
    assert!(fields[0].is_secret && fields[0].rolls.is_some() && fields[0].was[0].text == "m");
    assert_eq!([&fields[1].name.text, &fields[2].name.text], ["helper", "w"]);
    assert_eq!(expectation.dice, Some(vec![5, 1, 1]));
}

#[test]
fn reading_goes_on_at_the_next_definition() {
    let text = "rule a() {\n  let x = *\n  let y = 1\n}\nlet b = 1\nrule c() {\n  if x { 1\n}\nrule e() { 2 }\nrul f() { }\nexpect yes";
    let mut faults = Vec::new();
    let read = parse_rules(text, whole(text), &mut faults);
    let lines: Vec<_> = faults.iter().map(|fault| text[..fault.span.start as usize].lines().count()).collect();
    assert_eq!((lines, read.items.len()), (vec![2, 6, 9], 3), "{faults:?}");
    assert_eq!(read.unread[..2], ["a", "c"]);
}

#[test]
fn odds_lines_sweep_and_recover() {
    let text = "f(a, b) for a in -2..2 for b in [1]\n3d6 )\n// note\n2d6\n}";
    let mut faults = Vec::new();
    let sweeps: Vec<_> = parse_odds(text, whole(text), &mut faults).iter().map(|line| line.sweeps.len()).collect();
    assert_eq!((sweeps, faults.len()), (vec![2, 0], 2));
}

const PIECES: &str = "rule |action |sheet |let |expect |set |option |extends |replace |if |else |for |in |ask |from |with |not |base.|on|\
    d|d6|2|00|,000|.|..|kh|r|x|!|cs|%|-in-|(|)|[|]|{|}|\"|“|\\|=|>|≥|−|+|#|,|:|;|//|\n|\r\n| |\u{a0}|é|a|_|?|\0";

proptest! {
    #![proptest_config(ProptestConfig { cases: 5_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_or_refused_at_a_place_inside_it(
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..14)
    ) {
        let text = pieces.concat();
        let mut faults = Vec::new();
        parse_rules(&text, whole(&text), &mut faults);
        parse_odds(&text, whole(&text), &mut faults);
        let refusal = parse_typed(&text, &mut faults).err();
        for fault in faults.iter().chain(&refusal) {
            prop_assert!(text.get(fault.span.bytes()).is_some(), "{fault:?}");
        }
    }
}
