//! An entry as it is stored, sealed and chained to the one before.

use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::entry::{Account, EntryId, Kind, Proof, Workings};
use crate::error::{Error, Result};
use crate::tokens::sha256;

/// What the first entry is chained to.
pub(crate) const BEFORE_THE_FIRST: &str = "0000000000000000000000000000000000000000000000000000000000000000";

/// The parts are kept as the very text that was hashed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Row {
    pub id: EntryId,
    pub time: i64,
    pub clock: i64,
    pub actor: u32,
    pub kind: String,
    pub about: Option<EntryId>,
    pub request: Option<String>,
    /// A [`Shown`].
    pub shown: String,
    /// The whole [`Account`], or nothing if players see all of it.
    pub account: String,
    /// Likewise the [`Workings`].
    pub workings: String,
    /// 64 random bytes in hexadecimal: half for each seal.
    pub salt: String,
    pub hash: String,
}

/// What players see of an entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shown {
    pub by: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_secret: bool,
    pub account: Account,
    pub workings: Workings,
}

const COLUMNS: &str = "id, time, clock, actor, kind, about, request, shown, account, workings, salt, hash";

impl Row {
    pub fn proofs(&self) -> [Proof; 2] {
        let (first, second) = self.salt.split_at_checked(64).unwrap_or_default();
        [(first, &self.account), (second, &self.workings)]
            .map(|(salt, secret)| Proof { salt: salt.to_owned(), secret: secret.clone() })
    }

    pub fn seals(&self) -> [String; 2] {
        self.proofs().map(|proof| proof.seal())
    }

    pub fn hash_after(&self, previous: &str) -> String {
        let Row { id, time, clock, actor, kind, about, request, shown, .. } = self;
        let head = serde_json::json!([previous, id, time, clock, actor, kind, about, request, self.seals()]);
        sha256(&[head.to_string().as_bytes(), b"\n", shown.as_bytes()])
    }

    pub fn shown(&self) -> Result<Shown> {
        Ok(serde_json::from_str(&self.shown)?)
    }

    pub fn kind(&self) -> Result<Kind> {
        Kind::named(&self.kind).ok_or_else(|| Error::Damaged(format!("entry {} is of no known kind", self.id)))
    }

    pub fn account(&self) -> Result<Account> {
        Ok(if self.account.is_empty() { self.shown()?.account } else { serde_json::from_str(&self.account)? })
    }

    pub fn workings(&self) -> Result<Workings> {
        Ok(if self.workings.is_empty() { self.shown()?.workings } else { serde_json::from_str(&self.workings)? })
    }

    pub fn insert(&self, sql: &Connection) -> Result<()> {
        let Row { id, time, clock, actor, kind, about, request, shown, account, workings, salt, hash } = self;
        sql.prepare_cached(&format!("INSERT INTO journal ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"))?
            .execute(params![id, time, clock, actor, kind, about, request, shown, account, workings, salt, hash])?;
        Ok(())
    }

    pub fn find(sql: &Connection, id: EntryId) -> Result<Option<Row>> {
        let mut query = sql.prepare_cached(&format!("SELECT {COLUMNS} FROM journal WHERE id = ?"))?;
        Ok(query.query_row([id], Row::read).optional()?)
    }

    pub fn get(sql: &Connection, id: EntryId) -> Result<Row> {
        Row::find(sql, id)?.ok_or_else(|| Error::refused(format!("The journal has no entry {id}.")))
    }

    /// Visits the rows that the end of a query picks, one at a time, until `visit` says no.
    pub fn each(sql: &Connection, picked: &str, mut visit: impl FnMut(Row) -> Result<bool>) -> Result<()> {
        let mut query = sql.prepare(&format!("SELECT {COLUMNS} FROM journal {picked}"))?;
        for row in query.query_map([], Row::read)? {
            if !visit(row?)? {
                break;
            }
        }
        Ok(())
    }

    fn read(row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
        let (id, time, clock, actor, kind, about, request, shown, account, workings, salt, hash) = row.try_into()?;
        Ok(Row { id, time, clock, actor, kind, about, request, shown, account, workings, salt, hash })
    }
}

impl Proof {
    /// The seal that this proof opens, to compare with one of [`crate::Entry::seals`].
    pub fn seal(&self) -> String {
        let pairs = self.salt.as_bytes().chunks(2);
        let salt: Option<Vec<u8>> = pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect();
        salt.filter(|salt| salt.len() == 32).map(|salt| sha256(&[&salt, self.secret.as_bytes()])).unwrap_or_default()
    }
}
