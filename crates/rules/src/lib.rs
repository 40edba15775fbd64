//! The houserule engine: reads Markdown rulebooks, then rolls, solves and simulates them.
