//! houserule campaigns: sheets and a chained journal in one SQLite file.
