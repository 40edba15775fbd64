//! Patterns that lead generated rules into each of the solver's shortcuts. `writer` explains their capital letters.

pub struct Theme {
    /// One of these starts the rule.
    pub openings: &'static [&'static str],
    pub numbers: &'static [&'static str],
    pub statements: &'static [&'static str],
}

pub const ANYTHING: Theme = Theme { openings: &[], numbers: &[], statements: &[] };

/// Each pool can fall in just too many ways to be listed.
pub const SHARED_POOLS: Theme = Theme {
    openings: &[
        "let pool = 3#d7; S",
        "let pool = 4#d5; S",
        "let pool = 2#d11; S",
        "let pool = 2#d3 + [d9]; S",
        "let pool = sort(3#d7); S",
        "let pool = highest(4#d5, 3); S",
        "let pool = lowest([d8 - 3, d7, 2d2], 2); S",
    ],
    numbers: &[
        "sum(pool)",
        "min(pool)",
        "max(pool)",
        "len(pool)",
        "sum(highest(pool, 2))",
        "sum(lowest(pool, 1))",
        "sort(pool)[2]",
        "tally(pool, N)",
        "(if N in pool { 1 } else { 0 })",
        "len([X for X in pool if X == 2])",
        "sum([X for X in pool if X > 3])",
        "max([len([X for X in pool if X == face]) for face in 1..5])",
        "sum([sort(pool)[X] for X in 1..2])",
        "backwards(sort(pool))[1]",
        "sum(lowest(backwards(highest(pool, 2)), 1))",
        "[sort(pool)[X] for X in [2, 1, 2]][N]",
        "sum(highest(pool, len(pool) - 1))",
        "sum([2 * X - 1 for X in highest(pool, 2)])",
    ],
    statements: &[
        "for X in pool@ { V += X }",
        "for X in pool@ { if X > 3 { total += 1 } else if X == 1 { other -= X } }",
        "for X in highest(pool, 2)@ { S }",
        "for X in sort(pool)@ { if X > V { V = X } }",
        "for X in 1..4 { V = max(V, len([x for x in pool if x == X])) }",
        "for X in [2, 1, 2] { if X in pool { V = V * 2 + 1 } }",
        "for X in [1, 2, 1] { V = V * 2 + mod(sort(pool)[X], 2) }",
        "if max(pool) > 2 * min(pool) { S }",
    ],
};

pub const INDEXED_POOLS: Theme = Theme {
    openings: &[
        "let pool = 3#d4; S",
        "let pool = 4#d3; S",
        "let pool = [d2, 5] + 2#d4; S",
        "let pool = 3#bump(d2); S",
        "var pool = 3#d3; for X in 1..3 { if pool[X] <= N { pool[X] = d2 } }; S",
        "var pool = 4#d2; for X in 2..3 { pool[X] += d2 * pool[X] }; S",
        "let pool = backwards(sort(3#d7)); S",
        "var pool = []; for sides in 2..3 { for each in 1..2 { pool += [d(sides)] } }; S",
    ],
    numbers: &["pool[1]", "pool[3]", "pool[4]", "pool[d3]", "sum(pool)", "len(pool)", "sum([pool[X] for X in 2..3])"],
    statements: &[
        "for X in 1..len(pool) { V += pool[X] }",
        "for X in 1..3 { if pool[X] == 3 { total += 2 } else if pool[X] == 1 { other += 1 } }",
        "for X in 1..3@ { if pool[X] > V { V = pool[X] } }",
        "for X in pool@ { V = max(V, X) }",
        "for X in 1..3@ { V += X * pool[4 - X] }",
        "for X in 2..3@ { if pool[X] == pool[X - 1] { S } }",
        "if yes { var X = 1; while X <= 3 { V += pool[X]; X += 1 } }",
    ],
};

pub const LONG_LOOPS: Theme = Theme {
    openings: &[
        "for X in 1..8 { if d2 == 1 { S } }",
        "for X in 1..8 { total += d2; S }",
        "for X in 1..8@ { if d2 == 1 { S } else { V += 1 } }",
        "for X in 1..9 { total = max(total + 2 * d2 - 3, -2); if total > 2 { return X * N } }",
        "for X in 1..8 { total += d2 - other; if total == 3 { other = X; break }; S }",
        "for X in [3, 1, 4, 1, 5, 9, 2, 6] { total = mod(total * 2 + d2, 5); if total == 0 { return X } }",
        "for X in 1..2 { for each in 1..7 { if total > 3 { break }; total += d2 }; S }",
        "for X in 1..3 { let face = d7; total += face; other += mod(face * N, 4) }; S",
        "for X in 3#d7@ { total += X; if X > N { other -= 2 } }; S",
        "for X in 1..3@ { total += d2 * X; other += d3 }; S",
        "var kept = {coins: 1, gems: 0}; for X in 1..7 { kept.coins += d2; S }; total += kept[\"coins\"]",
        "var kept = [0, 2]; for X in 1..6 { kept[2] -= d3; kept[1] += N }; total += kept[1] * kept[2]",
        "let kept = thing(); for X in 1..7 { kept.hp += d2; S }; total += kept.hp",
        "let kept = thing(); for X in 1..7 { later(kept); if kept.twice == 12 { V += 1 } }; total += kept.hp",
        "let kept = thing(); for X in 1..7 { later(kept); kept.mark -= N }; total += kept.twice + kept.mark",
        "var kept = []; while len(kept) < 3 { kept += [d4 + N] }; total += max(kept); other += len(kept)",
        "if yes { var X = 0; var idle = 0; while X < 3 { idle += d2; X += d2; S } }",
        "let kept = thing(); for X in 1..7 { kept.hp = N - kept.hp + d2 }; total += kept.hp",
        "var kept = {coins: 1}; for X in 1..7 { if d2 == 1 { kept.coins += N } else { kept.coins -= 1 } }; total += kept.coins",
        "var kept = []; for X in 1..4 { kept = highest(kept + [d4], 2) }; total += sum(kept); other += kept[2]",
        "var kept = [3]; for X in 1..4 { kept = lowest(kept + [d4], mod(X, 3) + 1) }; total += sum(kept)",
        "for X in 5#d3@ { total = scored(total, X) }; S",
        "for X in 1..5@ { total = N + d2 }; S",
        "if yes { var X = 0; var turn = N; while X < 4 { turn += 1; if mod(turn, 2) == 0 { X += d2 } else { X += 1; V += mod(turn, 3) } } }",
        "for X in 1..2@ { let early = d3; let late = d2; if early > N { V += late }; S }",
        "var kept = {coins: N, gems: d2}; for X in 1..7 { kept.gems += d2; kept.coins = kept.gems - N; S }; total += kept.coins",
        "var kept = {coins: 1}; if C { let kept = {coins: d2, gems: 5}; V += kept.coins + len(keys(kept)) }; kept.coins += N; total += kept.coins",
        "for X in d2..(2 * d4) { total += d2; if total > 4 { break }; S }",
        "for X in 1..7 { total = plus(d2, total); S }",
        "if yes { var X = 0; while X < 3 { let face = d7; total += face; other += mod(face, 3); X += 1 } }; S",
    ],
    numbers: &[],
    statements: &["V += N", "V = min(V + 1, 3)", "V -= 1", "if V > 2 { V = 0 }"],
};

pub const RECURSION: Theme = Theme {
    openings: &["S"],
    numbers: &["turns(min(N, 2) + 3)", "swap(3, min(N, 4))", "odd(min(N, 3) + 2)", "sum(2#turns(3))", "descend(7)"],
    statements: &[],
};
