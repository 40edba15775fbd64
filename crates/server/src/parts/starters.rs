//! Examples that the Workshop adds to the house rules, to be changed from there.

use houserule_rules::table::Table;

use crate::actions::is_in_force;
use crate::scene::Scene;

const NEW_CLASS: &str = include_str!("../../assets/starters/class.md");

/// Each with the label of its button.
pub(crate) fn all(scene: &Scene) -> [(&'static str, String); 3] {
    [
        ("A table", include_str!("../../assets/starters/table.md").to_owned()),
        ("A changed rule", include_str!("../../assets/starters/rule.md").to_owned()),
        ("A new class", format!("{NEW_CLASS}\n{}", books_own_example(scene).unwrap_or_else(|| copied_rows(scene)))),
    ]
}

/// A book whose classes take more than rows says how to add one, in a `markdown` block under this heading.
fn books_own_example(scene: &Scene) -> Option<String> {
    let sections = scene.book.books.iter().flat_map(|book| &book.documents).flat_map(|document| &document.sections);
    let section = sections.rev().find(|section| section.title == "Adding a Class")?;
    let lines = scene.book.sources.excerpt(section.body, "").lines().skip_while(|line| *line != "````markdown").skip(1);
    Some(lines.take_while(|line| *line != "````").map(|line| format!("{line}\n")).collect())
}

/// A copy of the first class's row in every table of these books that is kept by class.
fn copied_rows(scene: &Scene) -> String {
    let name = NEW_CLASS.split('"').nth(1).unwrap_or_default();
    let classes = scene.call("class_names", Vec::new());
    let own_classes = scene.call("class_table", Vec::new()).to_string();
    let amendments = scene.book.each_def().filter_map(|(id, def)| {
        let table = def.body.as_table()?;
        let is_used = !scene.is_core(def.section) || def.name == own_classes;
        let model = table.rows.iter().find(|row| classes.parts().first().is_some_and(|class| row.key.covers(class)))?;
        (is_used && !table.is_random() && is_in_force(&scene.book, id)).then(|| amendment(table, name, model))
    });
    amendments.collect::<Vec<_>>().join("\n")
}

fn amendment(table: &Table, name: &str, model: &houserule_rules::table::Row) -> String {
    let headings: Vec<&str> = table.columns.iter().map(|column| column.heading.as_str()).collect();
    let cells = model.cells.iter().skip(1).map(|cell| if cell.text.is_empty() { "–" } else { cell.text.as_str() });
    let cells: Vec<&str> = std::iter::once(name).chain(cells).collect();
    let line = |cells: &[&str]| {
        format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
    };
    format!("### Amend: {}\n\n{}{}{}", table.title, line(&headings), line(&vec!["---"; headings.len()]), line(&cells))
}
