//! Checking the chain, and that the sheets are what it adds up to.

use houserule_rules::World;
use rusqlite::Connection;

use crate::campaign::Campaign;
use crate::chain::{BEFORE_THE_FIRST, Row};
use crate::entry::{EntryId, Workings};
use crate::error::{Error, Result};
use crate::setup::{Arrangement, Setup};
use crate::store;

/// Fewer hexadecimal digits than this could be matched by a forged journal in an afternoon.
const SHORTEST_NOTED: usize = 16;
const MOST_FAULTS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub entries: EntryId,
    /// The last entry's hash: the one to note down.
    pub hash: String,
    /// The entry whose hash was the noted one.
    pub noted_at: Option<EntryId>,
    /// Sentences. Empty if all is well.
    pub faults: Vec<String>,
}

/// What the entries so far add up to.
pub(crate) struct Tally {
    pub head: EntryId,
    pub hash: String,
    pub world: World,
    pub setup: Setup,
    pub faults: Vec<String>,
}

impl Tally {
    pub fn new() -> Tally {
        Tally {
            head: 0,
            hash: BEFORE_THE_FIRST.to_owned(),
            world: World::default(),
            setup: Setup::default(),
            faults: Vec::new(),
        }
    }

    /// Gives the entry's workings, if they can be read.
    pub fn add(&mut self, sql: &Connection, row: &Row) -> Option<Workings> {
        let (id, next) = (row.id, self.head.saturating_add(1));
        if id == next.saturating_add(1) {
            self.faults.push(format!("Entry {next} is missing."));
        } else if id != next {
            self.faults.push(format!("Entry {id} follows entry {}: entries are missing or out of order.", self.head));
        } else if row.hash_after(&self.hash) != row.hash {
            self.faults.push(format!("Entry {id} does not match its hash: it was altered or moved."));
        }
        (self.head, self.hash) = (id, row.hash.clone());
        let workings = row.workings().inspect_err(|_| self.faults.push(format!("Entry {id} cannot be read."))).ok()?;
        workings.changes.iter().for_each(|change| self.world.apply(change));
        for arrangement in &workings.arrangements {
            self.setup.apply(arrangement);
            if matches!(arrangement, Arrangement::Adopted(edition) if store::load_shelf(sql, edition).is_err()) {
                self.faults.push(format!("The books adopted in entry {id} were altered or are missing."));
            }
        }
        Some(workings)
    }
}

impl Campaign {
    /// Reads the whole file. `noted` is a hash written down earlier, or at least its first 16 digits, which some entry must have.
    pub fn verify(&self, noted: Option<&str>) -> Result<Verdict> {
        let noted = noted.map(|noted| noted.split_whitespace().collect::<String>().to_lowercase());
        if noted
            .as_ref()
            .is_some_and(|noted| noted.len() < SHORTEST_NOTED || !noted.bytes().all(|digit| digit.is_ascii_hexdigit()))
        {
            return Err(Error::refused(format!(
                "A noted hash needs at least its first {SHORTEST_NOTED} digits, 0–9 and a–f."
            )));
        }
        self.read(|sql| {
            crate::file::require_sound(sql)?;
            let (mut tally, mut noted_at) = (Tally::new(), None);
            Row::each(sql, "ORDER BY id", |row| {
                tally.add(sql, &row);
                if tally.faults.is_empty() && noted.as_ref().is_some_and(|noted| row.hash.starts_with(noted)) {
                    noted_at = Some(row.id);
                }
                Ok(true)
            })?;
            let mut faults = std::mem::take(&mut tally.faults);
            if noted.is_some() && noted_at.is_none() {
                faults.insert(
                    0,
                    "No sound entry has the noted hash: the journal is not the one that it was noted from.".into(),
                );
            }
            faults.extend(differences(sql, &tally)?);
            if faults.len() > MOST_FAULTS {
                let more = faults.split_off(MOST_FAULTS).len();
                faults.push(format!("There are {more} more faults."));
            }
            Ok(Verdict { entries: tally.head, hash: tally.hash, noted_at, faults })
        })
    }
}

fn differences(sql: &Connection, tally: &Tally) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    let (head, hash) = store::head(sql)?;
    if (head, &hash) != (tally.head, &tally.hash) {
        faults.push(format!(
            "The journal does not end as it should, with entry {head}: its last entry is {}.",
            tally.head
        ));
    }
    let (mut world, setup) = store::load_summary(sql)?;
    world.sheets = store::load_sheets(sql)?;
    let expected = &tally.world;
    for (id, sheet) in &expected.sheets {
        let name = expected.name_of(*id);
        let Some(stored) = world.sheets.get(id) else {
            faults.push(format!("The sheet of {name} is missing."));
            continue;
        };
        let added = stored.fields.keys().filter(|field| !sheet.fields.contains_key(*field));
        for field in
            sheet.fields.keys().chain(added).filter(|field| sheet.fields.get(*field) != stored.fields.get(*field))
        {
            let [is, should_be] =
                [stored, sheet].map(|sheet| sheet.fields.get(field).map_or("nothing".into(), |value| value.quoted()));
            faults.push(format!("{name} has {is} for `{field}`, but the journal adds up to {should_be}."));
        }
        if stored.kind != sheet.kind {
            faults.push(format!("{name} is a {}, but the journal made a {}.", stored.kind, sheet.kind));
        }
    }
    let strays = world.sheets.keys().filter(|id| !expected.sheets.contains_key(id));
    faults.extend(strays.map(|id| format!("No entry accounts for sheet {}.", id.0)));
    if (world.now, &world.schedule, world.next_sheet) != (expected.now, &expected.schedule, expected.next_sheet) {
        faults.push("The clock or the schedule differs from what the journal adds up to.".to_owned());
    }
    if setup != tally.setup {
        faults.push("The books, players or open questions differ from what the journal adds up to.".to_owned());
    }
    Ok(faults)
}
