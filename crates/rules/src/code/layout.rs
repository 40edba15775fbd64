//! The fields of every kind of sheet by number, and the types that fields and parameters take.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::book::{Field, KindId, Rulebook};
use crate::syntax::TypeName;
use crate::value::{SheetId, Text, Value};

/// The same for every kind that has a field of that name.
pub(crate) type FieldId = u32;

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub ids: FxHashMap<Text, FieldId>,
    pub kinds: Vec<KindLayout>,
}

#[derive(Debug)]
pub(crate) struct KindLayout {
    pub name: Text,
    /// This kind and those that it extends.
    pub lineage: Vec<KindId>,
    /// In the order declared.
    pub slots: Vec<Slot>,
    /// By field id.
    places: Vec<Option<u32>>,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub id: FieldId,
    pub field: Arc<Field>,
    /// `None` for a derived field.
    pub wanted: Option<Wanted>,
}

impl Layout {
    pub fn of(book: &Rulebook) -> Layout {
        let mut ids = FxHashMap::default();
        let mut kinds = Vec::new();
        for (kind, id) in book.kinds.iter().zip((0..).map(KindId)) {
            let mut slots = Vec::with_capacity(kind.fields.len());
            let mut places = vec![None; ids.len() + kind.fields.len()];
            for field in &kind.fields {
                let next = ids.len() as FieldId;
                let id = *ids.entry(field.name.clone()).or_insert(next);
                places[id as usize] = Some(slots.len() as u32);
                slots.push(Slot {
                    id,
                    field: field.clone(),
                    wanted: field.kind.as_ref().map(|kind| Wanted::of(kind, book)),
                });
            }
            let lineage = std::iter::successors(Some(id), |kind| book.kind(*kind).parent).collect();
            kinds.push(KindLayout { name: kind.name.clone(), lineage, slots, places });
        }
        Layout { ids, kinds }
    }

    #[inline]
    pub fn kind(&self, kind: KindId) -> &KindLayout {
        &self.kinds[kind.0 as usize]
    }

    pub fn kind_named(&self, name: &str) -> Option<KindId> {
        self.kinds.iter().position(|kind| kind.name == name).map(|index| KindId(index as u32))
    }
}

impl KindLayout {
    /// Where the field is among the slots.
    #[inline]
    pub fn place(&self, field: FieldId) -> Option<usize> {
        self.places.get(field as usize).copied().flatten().map(|place| place as usize)
    }
}

/// A type with its sheet resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Any,
    Number,
    Text,
    YesNo,
    Record,
    Formula,
    List(Box<Wanted>),
    /// `None` if no such kind is on.
    Sheet(Option<KindId>, Text),
}

impl Wanted {
    pub fn of(name: &TypeName, book: &Rulebook) -> Wanted {
        match name {
            TypeName::Any => Wanted::Any,
            TypeName::Number => Wanted::Number,
            TypeName::Text => Wanted::Text,
            TypeName::YesNo => Wanted::YesNo,
            TypeName::Record => Wanted::Record,
            TypeName::Formula => Wanted::Formula,
            TypeName::List(item) => Wanted::List(Box::new(Wanted::of(item, book))),
            TypeName::Sheet(name) => Wanted::Sheet(book.kind_named(&name.text), name.text.clone()),
        }
    }

    /// `is_of_kind` is asked about each sheet.
    #[inline]
    pub fn admits(&self, value: &Value, is_of_kind: &impl Fn(SheetId, KindId) -> bool) -> bool {
        match (self, value) {
            (Wanted::Any, _)
            | (_, Value::None | Value::Blank(_))
            | (Wanted::Number | Wanted::Formula, Value::Int(_) | Value::Big(_) | Value::Unsettled(_))
            | (Wanted::Text, Value::Text(_))
            | (Wanted::YesNo, Value::Bool(_))
            | (Wanted::Record, Value::Record(_))
            | (Wanted::Formula, Value::Formula(_)) => true,
            (Wanted::Sheet(Some(kind), _), Value::Sheet(id)) => is_of_kind(*id, *kind),
            (Wanted::List(wanted), Value::List(items)) => {
                **wanted == Wanted::Any || items.iter().all(|item| wanted.admits(item, is_of_kind))
            }
            _ => false,
        }
    }

    #[inline]
    pub fn steps_to_check(&self, value: &Value) -> usize {
        if matches!(self, Wanted::List(item) if **item != Wanted::Any) { value.bulk().0 } else { 0 }
    }
}

/// As it reads after "must be".
impl std::fmt::Display for Wanted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Wanted::Any => f.write_str("anything"),
            Wanted::Number => f.write_str("a number"),
            Wanted::Text => f.write_str("text"),
            Wanted::YesNo => f.write_str("yes or no"),
            Wanted::Record => f.write_str("a record"),
            Wanted::Formula => f.write_str("dice or a number"),
            Wanted::List(item) if **item == Wanted::Any => f.write_str("a list"),
            Wanted::List(item) => write!(f, "a list in which each is {item}"),
            Wanted::Sheet(_, name) => write!(f, "a sheet of the kind `{name}`"),
        }
    }
}
