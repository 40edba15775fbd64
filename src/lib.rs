//! houserule
