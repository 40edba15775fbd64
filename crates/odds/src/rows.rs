//! Many big numbers of one width in one allocation.

use std::ops::{Index, IndexMut};

use dashu_int::{UBig, Word};

use crate::limbs;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rows {
    pub width: usize,
    pub words: Vec<Word>,
}

/// The width that holds any number up to `most`.
pub(crate) fn width_of(most: &UBig) -> usize {
    most.as_words().len().max(1)
}

impl Rows {
    pub fn zeroed(count: usize, width: usize) -> Rows {
        Rows { width, words: vec![0; count * width] }
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.width
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[Word]> + ExactSizeIterator {
        self.words.chunks_exact(self.width)
    }

    /// The number must fit, though it may come with more words.
    #[inline]
    pub fn set(&mut self, row: usize, number: &[Word]) {
        let row = &mut self[row];
        let shared = row.len().min(number.len());
        row[..shared].copy_from_slice(&number[..shared]);
        row[shared..].fill(0);
    }

    pub fn push(&mut self, number: &[Word]) {
        let end = self.words.len() + self.width;
        self.words.extend(number.iter().take(self.width));
        self.words.resize(end, 0);
    }

    /// Adds to each row all the rows before it, each sum wrapping by itself.
    pub fn accumulate(&mut self) {
        limbs::unrolled(
            self.width,
            #[inline(always)]
            |width| {
                let mut rows = self.words.chunks_exact_mut(width);
                let Some(mut before) = rows.next() else { return };
                for row in rows {
                    limbs::add(row, before);
                    before = row;
                }
            },
        );
    }
}

impl Index<usize> for Rows {
    type Output = [Word];

    #[inline(always)]
    fn index(&self, row: usize) -> &[Word] {
        &self.words[row * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Rows {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [Word] {
        &mut self.words[row * self.width..][..self.width]
    }
}
