//! The whole campaign as one JSON document, written and read an entry at a time.

use std::fmt;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use houserule_rules::World;
use rusqlite::Connection;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::to_string;

use crate::campaign::Campaign;
use crate::chain::Row;
use crate::error::{Error, Result};
use crate::verify::Tally;
use crate::{file, journal, store};

const FORMAT: &str = "houserule_campaign";
const VERSION: u32 = 1;

impl Campaign {
    /// Writes the books of every version, the journal and the world, secrets and all. Players' links are left out.
    pub fn export(&self, out: impl Write) -> Result<()> {
        let mut out = BufWriter::new(out);
        let mut put = |text: String| out.write_all(text.as_bytes()).map_err(Error::Unwritten);
        self.read(|sql| {
            let (mut world, _) = store::load_summary(sql)?;
            world.sheets = store::load_sheets(sql)?;
            let mut query = sql.prepare("SELECT text FROM texts ORDER BY hash")?;
            let texts: Vec<String> = query.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
            put(format!("{{\"{FORMAT}\": {VERSION},\n\"hash\": {},\n", to_string(&store::head(sql)?.1)?))?;
            put(format!("\"world\": {},\n\"texts\": {},\n\"journal\": [", to_string(&world)?, to_string(&texts)?))?;
            let mut joint = "";
            Row::each(sql, "ORDER BY id", |row| {
                put(format!("{}\n{}", std::mem::replace(&mut joint, ","), to_string(&row)?)).map(|()| true)
            })?;
            put("\n]}\n".to_owned())
        })?;
        out.flush().map_err(Error::Unwritten)
    }

    /// [`Campaign::export`] to a new file, which appears whole or not at all.
    pub fn export_to(&self, path: impl AsRef<Path>) -> Result<()> {
        let unfinished = file::unfinished_beside(path.as_ref())?;
        self.export(std::fs::File::create(&unfinished)?)?;
        file::finish(unfinished, path.as_ref())
    }

    /// Makes a new campaign file from an export, which must verify. Players get new links. It never overwrites a file.
    pub fn import(path: impl AsRef<Path>, export: impl Read) -> Result<Campaign> {
        file::create(path.as_ref(), |sql| {
            let mut import = Import { sql, version: None, hash: None, world: None, failure: None };
            let mut json = serde_json::Deserializer::from_reader(BufReader::new(export));
            let read = json.deserialize_map(&mut import).and_then(|()| json.end());
            match (import.failure.take(), read) {
                (Some(failure), _) => Err(failure),
                (None, Err(error)) => Err(not_whole(&format!("It stops making sense as one: {error}."))),
                (None, Ok(())) => import.finish(),
            }
        })?;
        Campaign::open(path)
    }
}

fn not_whole(why: &str) -> Error {
    Error::refused(format!("That is not a whole, unaltered export of a campaign, so nothing was made. {why}"))
}

struct Import<'a> {
    sql: &'a Connection,
    version: Option<u32>,
    hash: Option<String>,
    world: Option<World>,
    /// Ours, while the JSON reader unwinds with one of its own.
    failure: Option<Error>,
}

impl Import<'_> {
    fn pass<T, E: de::Error>(&mut self, result: Result<T>) -> std::result::Result<T, E> {
        result.map_err(|failure| {
            self.failure = Some(failure);
            E::custom("stopped")
        })
    }

    fn finish(self) -> Result<()> {
        let (sql, mut tally) = (self.sql, Tally::new());
        Row::each(sql, "ORDER BY id", |row| {
            if let (Some(workings), Ok(shown), Ok(account)) = (tally.add(sql, &row), row.shown(), row.account()) {
                journal::index(sql, &row, &shown, &account, &workings)?;
            }
            Ok(tally.faults.is_empty())
        })?;
        let Tally { head, hash, world, setup, faults } = &tally;
        if let Some(fault) = faults.first() {
            return Err(not_whole(fault));
        }
        if self.version.is_none() || *head == 0 || self.hash.as_ref() != Some(hash) {
            return Err(not_whole("Its journal does not end where it should."));
        }
        if self.world.as_ref() != Some(world) {
            return Err(not_whole("Its sheets differ from what its journal adds up to."));
        }
        world.sheets.keys().try_for_each(|id| store::save_sheet(sql, world, *id))?;
        setup.players.iter().try_for_each(|player| store::new_link(sql, player.id).map(drop))?;
        store::save_summary(sql, *head, hash, world, setup)
    }
}

impl<'de> Visitor<'de> for &mut Import<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a campaign or its journal")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut parts: A) -> std::result::Result<(), A::Error> {
        while let Some(name) = parts.next_key::<String>()? {
            match name.as_str() {
                FORMAT => {
                    self.version = Some(parts.next_value()?);
                    if self.version > Some(VERSION) {
                        self.pass(Err(Error::refused(
                            "That was exported by a newer houserule. Update houserule to read it.",
                        )))?;
                    }
                }
                "hash" => self.hash = Some(parts.next_value()?),
                "world" => self.world = Some(parts.next_value()?),
                "texts" => {
                    for text in parts.next_value::<Vec<String>>()? {
                        self.pass(store::save_text(self.sql, &text))?;
                    }
                }
                "journal" => parts.next_value_seed(&mut *self)?,
                _ => return Err(de::Error::unknown_field(&name, &[FORMAT, "hash", "world", "texts", "journal"])),
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> std::result::Result<(), A::Error> {
        while let Some(row) = rows.next_element::<Row>()? {
            let inserted = row.insert(self.sql).map_err(|error| match error {
                Error::Damaged(_) => not_whole(&format!("Entry {} is there twice.", row.id)),
                other => other,
            });
            self.pass(inserted)?;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Import<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, journal: D) -> std::result::Result<(), D::Error> {
        journal.deserialize_seq(self)
    }
}
