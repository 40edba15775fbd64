//! Two things that people type, and that clap cannot be told to take.

use std::ffi::OsString;

pub fn tidied(mut arguments: Vec<OsString>) -> Vec<OsString> {
    match arguments.get(1).and_then(|command| command.to_str()) {
        Some("roll" | "odds" | "compare" | "do" | "export") => arguments.into_iter().map(shield_minus).collect(),
        Some("campaign") => {
            put_campaign_first(&mut arguments);
            arguments
        }
        _ => arguments,
    }
}

/// Keeps `-1+d6` and `-d4` from being read as options, by putting a space before them.
fn shield_minus(argument: OsString) -> OsString {
    match argument.as_encoded_bytes() {
        [b'-', b'0'..=b'9' | b'(', ..] | [b'-', b'd' | b'D', b'0'..=b'9' | b'%' | b'(' | b'F', ..] => {
            [" ".as_ref(), argument.as_os_str()].into_iter().collect()
        }
        _ => argument,
    }
}

/// Other commands take a campaign with `-c`, so `campaign undo 5 -c FILE` is read as `campaign undo FILE 5`.
fn put_campaign_first(arguments: &mut Vec<OsString>) {
    const FILE: usize = 3;
    let mut options = arguments.iter().enumerate().skip(FILE).take_while(|(_, argument)| *argument != "--");
    if let Some((at, _)) = options.find(|(_, argument)| *argument == "-c" || *argument == "--campaign")
        && at + 1 < arguments.len()
    {
        arguments.remove(at);
        arguments[FILE..=at].rotate_right(1);
    }
}
