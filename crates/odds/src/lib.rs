//! Exact distributions for houserule: sums, pools and absorbing chains.
