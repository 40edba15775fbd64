use houserule_pages::sheet;
use houserule_rules::{Goal, Rng, World};

use crate::{assert_reads, body, stacked};

const BOOK: &str = "\
# Duels

## Honour

```rule
sheet character {
  name: text = \"<Orm>\"
  level: number = 1
  honour: number = 7
  standing = honour * 2
  secret shame: number = 41
  dread = shame + 1
  helper tally: number = 0
}
action new_character(level: number = 1) { character(level = level) }
```
";

#[test]
fn a_books_own_fields_stand_under_their_section_and_secrets_stay_off() {
    let (book, world) = (stacked(&[("duels", BOOK)], &[]), World::default());
    let run = book
        .compile(Goal::Call { name: "new_character", arguments: &[] }, &world)
        .unwrap()
        .roll(&mut Rng::from_seed(1));
    let world = world.after(&run.changes);
    let page = body(&sheet::filled(&book, &[(&world, sheet::characters(&book, &world)[0])]));
    assert_reads(&page, &["Name &lt;Orm&gt;", "Honour Honour 7 Standing 14"], &["Shame", "41", "Dread", "Tally"]);
}

#[test]
fn a_blank_has_the_same_fields_and_no_values() {
    let book = stacked(&[("duels", BOOK)], &[]);
    assert_reads(&body(&sheet::blank(&book, false).unwrap()), &["Honour Honour Standing"], &["Orm", "14", "Shame"]);
    assert_eq!(body(&sheet::blank(&book, true).unwrap()).matches("<dt>Standing").count(), 4);
    assert!(sheet::blank(&stacked(&[("notes", "# Notes")], &[]), false).is_none());
}
