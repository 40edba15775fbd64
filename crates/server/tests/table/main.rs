//! The browser table, over HTTP and in headless Chromium. Every server here listens on loopback, on a port of its own.

mod access;
mod browser;
mod mishaps;
mod pages;
mod plays;
mod reading;
mod secrets;
mod support;
mod workshop;
