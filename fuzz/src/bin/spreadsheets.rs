#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| houserule_fuzz::attempt(input, houserule_fuzz::spreadsheets));
