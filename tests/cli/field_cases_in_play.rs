//! Faults that referees have met in other tools' character sheets, played in a campaign.

use crate::harness::{Desk, rules};

fn campaign(book: &str, settings: &str) -> Desk {
    let desk = Desk::new().file("house.md", book);
    desk.run(&format!("campaign new c -b house.md {settings}")).succeeds();
    desk
}

#[test]
fn a_load_exactly_on_the_limit_is_within_it() {
    let table =
        "## Movement\n\n| Coins | Feet |\n|---|---|\n| up to 300 | 120 |\n| up to 700 | 90 |\n| up to 1,200 | 60 |\n\n";
    let desk =
        campaign(&(table.to_owned() + &rules("replace rule speed_under(load: number) { movement[load].feet }")), "");
    desk.run("do -c c 'character(name = \"Orm\").carried = [item(name = \"bundle\")]'").succeeds();
    for (load, speed) in [("300", 120), ("300.5", 90), ("301", 90), ("700", 90), ("701", 60)] {
        desk.run(&format!("campaign edit c bundle weight={load}")).succeeds();
        assert_eq!(desk.run("campaign show c orm --json").json()["speed"], speed, "{load}");
    }
}

#[test]
fn a_retainers_half_share_goes_by_heads_or_by_shares() {
    for (division, awards, spare) in
        [("heads", "330, 300, 300, 150\n", "150 XP lost"), ("shares", "376, 342, 342, 171\n", "3 XP left over")]
    {
        let desk = campaign("", &format!("--set xp_division={division}"));
        desk.run("do -c c 'for who in [character(xp_bonus = 10%), character(), character(), character(share = 50%)] { join_party(who) }'")
            .succeeds();
        desk.run("do -c c 'share_xp(1200)'").shows(spare).shows(&format!("by {division}"));
        desk.run("roll -c c -q '[who.xp for who in party()]'").prints(awards);
    }
}

#[test]
fn constitution_counts_on_every_hit_die() {
    let desk = campaign(
        &rules("replace rule hit_point_modifier(who: character) { if who.class == \"fighter\" { 2 } else { -2 } }"),
        "",
    );
    for (class, dice, hit_points) in [("fighter", "5,1,7", 19), ("wizard", "1,2,4", 4)] {
        let made = desk.run(&format!("new -c c --level 3 --class {class} --name Orm --dice {dice} --json")).json();
        assert_eq!(made["value"]["max_hp"], hit_points);
    }
}

#[test]
fn natural_rolls_are_read_from_the_die_under_either_armour_system() {
    for system in ["ascending", "descending"] {
        let desk = campaign("", &format!("--set armour_system={system}"));
        desk.run("do -c c 'character(name = \"Orm\"); monster(name = \"Ogre\", hp = 100)'").succeeds();
        for (die, bonus, armour, hits) in [(17, 3, 22, false), (4, -3, 1, true), (1, 15, 12, false), (20, -4, 19, true)]
        {
            // In core, a descending armour class needs a total of 20 less itself.
            let armour = if system == "ascending" { armour } else { 20 - armour };
            desk.run(&format!("campaign edit c orm attack_bonus={bonus}")).succeeds();
            desk.run(&format!("campaign edit c ogre armour_class={armour}")).succeeds();
            let hurt = desk
                .run(&format!("do -c c --json --dice {die} 'let hp = ogre.hp; attack(orm, ogre); ogre.hp < hp'"))
                .json();
            assert_eq!(hurt["value"], hits, "{system}: {die} {bonus:+} against {armour}");
        }
    }
}
