//! Keeps the shortest input for each line that panics and goes on, so that one run finds every fault it can.

use std::path::Path;
use std::sync::{Mutex, Once};
use std::{env, fs, panic};

/// The name to file the latest panic under, and its message.
static LATEST: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

/// Findings go to the folder that `FINDINGS` names. Without it a panic ends the process, as it does in any libFuzzer target.
pub fn attempt(input: &[u8], target: fn(&str)) {
    static HOOK: Once = Once::new();
    let text = String::from_utf8_lossy(input);
    let Some(folder) = env::var_os("FINDINGS") else { return target(&text) };
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(|place| format!("{}-{}", place.file(), place.line())).unwrap_or_default();
            let name = place.rsplit('/').take(3).collect::<Vec<_>>().join("_").replace('.', "_");
            *LATEST.lock().unwrap() = (name, format!("{panic}\n"));
        }));
    });
    if panic::catch_unwind(|| target(&text)).is_err() {
        let (name, message) = &*LATEST.lock().unwrap();
        let path = Path::new(&folder).join(name);
        if fs::metadata(&path).map_or(true, |kept| kept.len() > input.len() as u64) {
            fs::write(&path, input).unwrap();
            fs::write(path.with_extension("panic"), message).unwrap();
        }
    }
}
