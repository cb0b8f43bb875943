#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| turnledger::testing::fuzz::pages(input));
