//! Writes seeded random rules.

use houserule_rules::Rng;

use crate::themes::Theme;

pub const BOOK: &str = r#"
## Loot

| d4 + modifier | Worth | Extra |
|---|---|---|
| 1 or less | 0 | 1 |
| 2–3 | 1d2 | {d2} |
| 4+ | 5 | {bump(1)} |

```rule
sheet thing { hp: number = 2
  mark: number = 0
  twice = 2 * hp }
rule bump(x) { if d2 == 1 { x + 1 } else { x } }
rule descend(n) { if n <= 0 { 0 } else { d2 + descend(n - 2) } }
rule hop(n, total = 0) { if n <= 0 { total } else { hop(n - d2, total + 1) } }
rule turns(left) { if left <= 0 { 0 } else { 1 + turns(left - d3) } }
rule swap(mine, yours) { if mine <= 0 { yours } else { -swap(yours - d2, mine) } }
rule odd(n) { if n <= 0 { d2 / 2 } else if d2 == 1 { 3 - even(n - 1) } else { odd(n - 2) } }
rule even(n) { if n == 1 { return none }; let rest = odd(n - 1) - 2; rest }
rule plus(x, y) { x + y }
rule scored(sum_so_far, face) { if face == 3 { sum_so_far + 2 } else if face == 1 { sum_so_far - 1 } else { sum_so_far } }
rule backwards(xs: list) { [xs[len(xs) + 1 - i] for i in 1..len(xs)] }
rule pair() { 2#d3 }
rule tally(xs: list, least: number) { len([x for x in xs if x >= least]) }
action wound(who: thing, amount: number) {
  who.hp -= amount
  who.mark = d2
  if who.hp < 0 and d2 == 1 { who.hp = 0 }
  who.hp
}
action later(who: thing) { who.hp += d2 }
```
"#;

struct Writer {
    rng: Rng,
    theme: &'static Theme,
    numbers: Vec<String>,
    lists: Vec<String>,
    changeable: Vec<String>,
    has_sheets: bool,
    names: u32,
}

impl Writer {
    fn pick(&mut self, options: &[&str]) -> String {
        options[self.rng.below(options.len() as u32) as usize].to_owned()
    }

    fn one_of(&mut self, names: Vec<String>, otherwise: &str) -> String {
        if names.is_empty() {
            otherwise.to_owned()
        } else {
            self.pick(&names.iter().map(String::as_str).collect::<Vec<_>>())
        }
    }

    /// `N` is a number, `L` a list, `C` a condition, `S` statements, `V` a `var` and `T` a sheet. `X` is a new name, known after `@` or `$`.
    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let known = (self.numbers.len(), self.lists.len(), self.changeable.len());
        self.names += 1;
        let name = format!("v{}", self.names);
        let mut text = String::new();
        for letter in pattern.chars() {
            match letter {
                'N' => text += &self.number(depth),
                'L' => text += &self.list(depth),
                'C' => text += &self.condition(depth),
                'S' => text += &self.statements(depth),
                'V' => text += &self.one_of(self.changeable.clone(), "total"),
                'T' => text += &self.pick(&["a", "b", "c"]),
                'X' => text += &name,
                '@' => self.numbers.push(name.clone()),
                '$' => self.lists.push(name.clone()),
                other => text.push(other),
            }
            if letter == '}' {
                self.forget(known);
            }
        }
        if pattern.starts_with("var") {
            self.changeable.push(name);
        } else if !pattern.starts_with("let") {
            self.forget(known);
        }
        text
    }

    fn forget(&mut self, (numbers, lists, changeable): (usize, usize, usize)) {
        self.numbers.truncate(numbers);
        self.lists.truncate(lists);
        self.changeable.truncate(changeable);
    }

    /// One of the theme's own patterns, if it has any, half the time.
    fn themed(&mut self, patterns: &[&str]) -> Option<String> {
        (!patterns.is_empty() && self.rng.below(2) == 0).then(|| self.pick(patterns))
    }

    fn number(&mut self, depth: u32) -> String {
        if let Some(pattern) = self.themed(self.theme.numbers).filter(|pattern| depth > 0 || !pattern.contains('N')) {
            return self.fill(&pattern, depth.saturating_sub(1));
        }
        // A theme's own dice leave little room for others in an enumeration.
        let is_plain = !self.theme.openings.is_empty() && self.rng.below(8) > 0;
        if is_plain && depth > 0 && self.rng.below(2) == 0 {
            let pattern = self.pick(&["(N + N)", "(N - N)", "(N * 2)", "max(N, N)", "mod(N, 3)"]);
            return self.fill(&pattern, depth - 1);
        }
        if is_plain || depth == 0 || self.rng.below(4) == 0 {
            return match self.rng.below(if is_plain { 3 } else { 5 }) {
                0 | 1 => self.one_of(self.numbers.clone(), "1"),
                2 => self.pick(&["0", "1", "2", "3", "(-1)"]),
                _ => self.pick(&["d2", "d2", "d3", "d3", "d4", "2d2", "2d3kh1", "(d2 * 3)", "d24", "(d3 - d2)"]),
            };
        }
        let mut patterns = vec![
            "(N + N)",
            "(N + N)",
            "(N - N)",
            "(N * N)",
            "min(N, N)",
            "max(N, N, N)",
            "floor(N / 2)",
            "mod(N, 3)",
            "floor(6 / N)",
            "(if C { N } else { N })",
            "sum(L)",
            "sum(L)",
            "len(L)",
            "max(L + [0])",
            "max(2#N)",
            "min(3#N)",
            "sort(3#N)[2]",
            "highest(3#d3, 2)[2]",
            "(L + [7])[1]",
            "bump(N)",
            "descend(min(N, 4))",
            "hop(min(N, 3))",
            "roll(roll(loot, N).worth)",
            "roll(loot).extra",
            "tally(L, N)",
            "(d2)d2",
            "floor(6 * chance_of(d2 + N > 3))",
            "{k: N, j: N}.k",
        ];
        if self.has_sheets {
            patterns.extend(["T.hp", "T.twice", "wound(T, N)", "wound(T, N)"]);
        }
        let pattern = self.pick(&patterns);
        self.fill(&pattern, depth - 1)
    }

    fn list(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.below(3) == 0 {
            let otherwise = self.pick(&["(2#d2)", "(3#d2)", "pair()", "[1, 2]", "[]"]);
            return if self.rng.below(3) > 0 { self.one_of(self.lists.clone(), &otherwise) } else { otherwise };
        }
        let pattern = self.pick(&[
            "(2#N)",
            "[N, N, N]",
            "(L + L)",
            "sort(L)",
            "highest(L, 2)",
            "lowest(L, 1)",
            "lowest(highest(L, 3), 2)",
            "[X for X in L@ if C]",
            "[X + d2 for X in L]",
            "@[N for X in 1..2]",
        ]);
        self.fill(&pattern, depth - 1)
    }

    fn condition(&mut self, depth: u32) -> String {
        let simple = ["N > N", "N <= N", "N == N", "N >= 2", "N in L", "chance(1/3)"];
        let pattern = if depth > 0 && self.rng.below(4) == 0 {
            self.pick(&["(C and C)", "(C or C)", "not (C)"])
        } else {
            self.pick(&simple)
        };
        self.fill(&pattern, depth.saturating_sub(1))
    }

    fn statements(&mut self, depth: u32) -> String {
        let mut patterns = vec!["let X = N@", "var X = N@", "let X = L$", "V += N", "V += N", "V -= N", "V = N"];
        if depth > 0 {
            patterns.extend([
                "if C { S }",
                "if C { S } else { S }",
                "for X in 1..2@ { S }",
                "for X in L@ { S }",
                "for X in 1..3@ { V += N }",
                "for X in L@ { if C { V += 1 } }",
                "for X in 1..3 { if C { break }; S }",
                "if C { return N }",
                "if yes { var X = 0; while X < 2@ { S; X += d2 } }",
                "if yes { var X = 0; while X < 3 { V += d2; X += 1 } }",
            ]);
        }
        if self.has_sheets {
            patterns.extend(["T.hp += N", "wound(T, N)", "after d2 do later(T)", "advance 1"]);
        }
        let statement = |writer: &mut Writer| {
            let themed = writer.themed(writer.theme.statements).filter(|pattern| depth > 0 || !pattern.contains('S'));
            let pattern = themed.unwrap_or_else(|| writer.pick(&patterns));
            writer.fill(&pattern, depth.saturating_sub(1).max(u32::from(!pattern.contains('S'))))
        };
        (0..=self.rng.below(2)).map(|_| statement(self)).collect::<Vec<_>>().join("; ")
    }
}

pub fn program(seed: u64, theme: &'static Theme) -> String {
    let variables = vec!["total".to_owned(), "other".to_owned()];
    let mut writer = Writer {
        rng: Rng::from_seed(seed),
        theme,
        numbers: variables.clone(),
        lists: Vec::new(),
        changeable: variables,
        has_sheets: seed.is_multiple_of(4),
        names: 0,
    };
    let sheets = if writer.has_sheets { "let a = thing(); let b = thing(hp = 1); let c = a; " } else { "" };
    let opening = if theme.openings.is_empty() { "S".to_owned() } else { writer.pick(theme.openings) };
    let result =
        writer.pick(&["N", "total + N", "total + N", "total - other", "total > other", "L", "C", "[total, N]"]);
    let body = writer.fill(&format!("{opening}; {result}"), 2);
    format!("{BOOK}\n```rule\naction generated() {{ {sheets}var total = 0; var other = 1; {body} }}\n```\n")
}
