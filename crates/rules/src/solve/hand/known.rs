//! What has been seen of a hand, and what must be seen next to settle a figure.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::solve::Stop;

/// A bit for each of a hand's faces, lowest first.
pub(super) type Faces = u128;

/// Dice of one kind, each of which shows one of these faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Group {
    pub faces: Faces,
    pub kind: u32,
    pub count: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Known {
    pub dice: u32,
    /// In order. None is empty.
    pub groups: SmallVec<[Group; 4]>,
    /// The faces that a loop has asked about, one at a time.
    asked: Faces,
    /// So many dice show faces that the loop has finished with. Which shows which is not kept, so that states merge.
    forgotten: (u32, Faces),
    /// The place that a loop last asked about, and the dice at each end that it has gone past, which are not kept either.
    place_asked: Option<u32>,
    passed: (u32, u32),
}

/// A number read from a hand: a worth for each die by its face, plus a multiple of each die by its place from the lowest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Figure {
    pub by_face: Vec<i64>,
    /// Empty if all are 0.
    pub by_place: Vec<i64>,
    /// The faces that share each worth.
    levels: Vec<Faces>,
}

/// To find out how many dice of a group show one of these faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub group: usize,
    pub faces: Faces,
}

/// A figure's value, or else the next question on the way to it and roughly how many answers it will take in all.
pub(super) type Reading = Result<i64, (Question, f64)>;

/// The dice at each end of a hand whose faces are known.
struct Ends {
    /// The places between them.
    middle: std::ops::Range<usize>,
    /// What they give a figure by their places.
    by_place: i64,
    /// The lowest and highest faces that another die may show, each as its bit.
    open: (Faces, Faces),
}

fn lowest(faces: Faces) -> usize {
    faces.trailing_zeros() as usize
}

impl Group {
    pub fn new(faces: Faces, kind: u32, count: u32) -> Group {
        // Once a die's face is known, its kind no longer matters.
        Group { faces, kind: if faces.is_power_of_two() { 0 } else { kind }, count }
    }

    fn is_seen(&self) -> bool {
        self.faces.is_power_of_two()
    }
}

impl Figure {
    pub fn new(by_face: Vec<i64>, mut by_place: Vec<i64>) -> Figure {
        if by_place.iter().all(|multiple| *multiple == 0) {
            by_place.clear();
        }
        let mut levels: Vec<Faces> = Vec::new();
        for (face, worth) in by_face.iter().enumerate() {
            match levels.iter_mut().find(|level| by_face[lowest(**level)] == *worth) {
                Some(level) => *level |= 1 << face,
                None => levels.push(1 << face),
            }
        }
        Figure { by_face, by_place, levels }
    }

    /// The faces that are worth the same as the lowest of these.
    fn level(&self, faces: Faces) -> Faces {
        self.levels.iter().copied().find(|level| level >> lowest(faces) & 1 == 1).unwrap_or_default()
    }

    /// The one face that it tells from all the others, if that is all that it does.
    pub fn only_face(&self) -> Option<Faces> {
        let is_count = self.by_place.is_empty() && self.levels.len() == 2;
        self.levels.iter().copied().find(|level| is_count && level.is_power_of_two())
    }

    /// The one place that it reads, if that is all that it does.
    pub fn only_place(&self) -> Option<u32> {
        let mut places = (0..).zip(&self.by_place).filter(|(_, multiple)| **multiple != 0);
        places.next().filter(|_| places.next().is_none() && self.levels.len() == 1).map(|(place, _)| place)
    }
}

impl Known {
    pub fn new(dice: u32, groups: impl Iterator<Item = Group>) -> Known {
        let mut known = Known { dice, ..Known::default() };
        groups.for_each(|group| known.add(group));
        known
    }

    fn add(&mut self, group: Group) {
        match self.groups.binary_search_by_key(&(group.faces, group.kind), |other| (other.faces, other.kind)) {
            _ if group.count == 0 => {}
            Ok(place) => self.groups[place].count += group.count,
            Err(place) => self.groups.insert(place, group),
        }
    }

    pub fn count(&self) -> u32 {
        self.groups.iter().map(|group| group.count).sum::<u32>() + self.forgotten.0 + self.passed.0 + self.passed.1
    }

    fn has_forgotten(&self) -> bool {
        self.forgotten.0 > 0
    }

    pub fn answered(&self, question: Question, count: u32) -> Known {
        let mut known = self.clone();
        let group = known.groups.remove(question.group);
        known.add(Group::new(group.faces & question.faces, group.kind, count));
        known.add(Group::new(group.faces & !question.faces, group.kind, group.count - count));
        known
    }

    /// A loop that reads one face or one place at a time is taken not to come back to any. `None` if that changes nothing.
    pub fn moving_on(&self, figure: &Figure, faces: &[i64]) -> Option<Known> {
        match figure.only_face() {
            Some(face) => self.moving_to_face(face),
            None => self.moving_to_place(figure.only_place()?, faces),
        }
    }

    fn moving_to_place(&self, place: u32, faces: &[i64]) -> Option<Known> {
        let mut known = Known { place_asked: Some(place), ..self.clone() };
        let Some(last) = self.place_asked else { return Some(known) };
        let (middle, count) = (self.ends(&[], faces).middle, self.count());
        let is_upward = place.cmp(&last).is_gt();
        let (passed, now_passed) = match place.cmp(&last) {
            Ordering::Equal => return None,
            Ordering::Greater => (&mut known.passed.0, (last + 1).min(middle.start as u32)),
            Ordering::Less => (&mut known.passed.1, count - last.max(middle.end as u32)),
        };
        let mut seen = known.groups.iter_mut().filter(|group| group.is_seen());
        while *passed < now_passed
            && let Some(group) = if is_upward { seen.next() } else { seen.next_back() }
        {
            let dropped = group.count.min(now_passed - *passed);
            (group.count, *passed) = (group.count - dropped, *passed + dropped);
        }
        known.groups.retain(|group| group.count > 0);
        Some(known)
    }

    fn moving_to_face(&self, face: Faces) -> Option<Known> {
        (self.asked & face == 0).then(|| Known { asked: self.asked | face, ..self.forgetting(0) })
    }

    /// Without the dice that show these faces, or any that were asked about before.
    pub fn forgetting(&self, faces: Faces) -> Known {
        let asked = self.asked | faces;
        let mut known = Known { asked, forgotten: (self.forgotten.0, asked), ..self.clone() };
        known.groups.retain(|group| {
            let is_done = group.faces & !asked == 0;
            known.forgotten.0 += if is_done { group.count } else { 0 };
            !is_done
        });
        known
    }

    fn ends(&self, by_place: &[i64], faces: &[i64]) -> Ends {
        let unseen = self.groups.iter().filter(|group| !group.is_seen()).map(|group| group.faces);
        let open = unseen.fold(if self.has_forgotten() { self.forgotten.1 } else { 0 }, |open, faces| open | faces);
        let open = open.checked_ilog2().map_or((Faces::MAX, Faces::MAX), |top| (1 << lowest(open), 1 << top));
        let middle = self.passed.0 as usize..(self.count() - self.passed.1) as usize;
        let mut ends = Ends { middle, by_place: 0, open };
        let worth = |group: &Group, start: usize| {
            let multiples = by_place.iter().skip(start).take(group.count as usize);
            faces[lowest(group.faces)] * multiples.sum::<i64>()
        };
        let seen = || self.groups.iter().filter(|group| group.is_seen());
        for group in seen().take_while(|group| group.faces <= open.0) {
            ends.by_place += worth(group, ends.middle.start);
            ends.middle.start += group.count as usize;
        }
        for group in seen().rev().take_while(|group| group.faces >= open.1 && group.faces > open.0) {
            ends.middle.end -= group.count as usize;
            ends.by_place += worth(group, ends.middle.end);
        }
        ends
    }

    fn worth_of_passed(&self, figure: &Figure) -> Result<i64, Stop> {
        let (low, high, places) = (self.passed.0 as usize, self.passed.1 as usize, figure.by_place.iter());
        let is_read = places.clone().take(low).chain(places.rev().take(high)).any(|multiple| *multiple != 0);
        if is_read || (low + high > 0 && figure.levels.len() > 1) {
            return Err(Stop::Hasty);
        }
        Ok(figure.by_face[0] * (low + high) as i64)
    }

    pub fn read(&self, figure: &Figure, faces: &[i64]) -> Result<Reading, Stop> {
        let mut value = self.worth_of_passed(figure)?;
        if !figure.by_place.is_empty() {
            let Ends { middle, by_place, open } = self.ends(&figure.by_place, faces);
            let (unknown, counts) = (&figure.by_place[middle], |multiple: &i64| *multiple != 0);
            if let Some((first, last)) = unknown.iter().position(counts).zip(unknown.iter().rposition(counts)) {
                let (face, depth) = if unknown.len() - first <= last + 1 {
                    (open.1, unknown.len() - first)
                } else {
                    (open.0, last + 1)
                };
                let group = self.groups.iter().position(|group| !group.is_seen() && group.faces & face != 0);
                let group = group.ok_or(Stop::Hasty)?;
                let depth = depth.min(unknown.iter().filter(|multiple| counts(multiple)).count().max(first.min(last)));
                let ways =
                    multisets(depth.min(self.groups[group].count as usize), self.groups[group].faces.count_ones());
                return Ok(Err((Question { group, faces: face }, ways)));
            }
            value += by_place;
        }
        for (place, group) in self.groups.iter().enumerate() {
            let level = figure.level(group.faces);
            if group.faces & !level != 0 {
                let levels = figure.levels.iter().filter(|level| **level & group.faces != 0).count();
                let ways = multisets(group.count as usize, levels as u32);
                return Ok(Err((Question { group: place, faces: level }, ways)));
            }
            value += figure.by_face[lowest(group.faces)] * i64::from(group.count);
        }
        match self.forgotten {
            (0, _) => Ok(Ok(value)),
            (count, faces) if faces & !figure.level(faces) == 0 => {
                Ok(Ok(value + figure.by_face[lowest(faces)] * i64::from(count)))
            }
            _ => Err(Stop::Hasty),
        }
    }

    /// For a hand that nothing else will read: what its known ends give the figure, and the hand and figure without them.
    pub fn without_ends(&self, figure: &Figure, faces: &[i64]) -> Result<(i64, Known, Figure), Stop> {
        let Ends { middle, by_place: mut value, open } = self.ends(&figure.by_place, faces);
        let mut rest = Known { dice: self.dice, ..Known::default() };
        value += self.worth_of_passed(figure)?;
        if self.has_forgotten() {
            let forgotten = Known { forgotten: self.forgotten, ..Known::default() };
            let is_by_face = figure.by_place.is_empty();
            value += is_by_face.then(|| forgotten.read(figure, faces)).ok_or(Stop::Hasty)??.unwrap_or_default();
        }
        for group in &self.groups {
            if group.is_seen() && (figure.by_place.is_empty() || group.faces <= open.0 || group.faces >= open.1) {
                value += figure.by_face[lowest(group.faces)] * i64::from(group.count);
            } else {
                rest.groups.push(*group);
            }
        }
        let by_place = figure.by_place.get(middle).unwrap_or_default();
        Ok((value, rest, Figure::new(figure.by_face.clone(), by_place.to_vec())))
    }

    /// The number of the face at each of these places, which must lie within the known ends.
    pub fn at(&self, places: std::ops::Range<usize>, faces: &[i64]) -> Vec<usize> {
        let (Ends { middle, .. }, end) = (self.ends(&[], faces), (self.count() - self.passed.1) as usize);
        let seen = self.groups.iter().filter(|group| group.is_seen());
        let seen: Vec<usize> =
            seen.flat_map(|group| std::iter::repeat_n(lowest(group.faces), group.count as usize)).collect();
        let among_seen =
            |place| if place < middle.start { place - self.passed.0 as usize } else { seen.len() - (end - place) };
        places.map(|place| seen[among_seen(place)]).collect()
    }
}

/// The ways that so many dice can fall among so many faces, in no order.
pub(super) fn multisets(dice: usize, faces: u32) -> f64 {
    (1..faces).map(|face| (dice as f64 + f64::from(face)) / f64::from(face)).product()
}
