//! Makes one call of the library many times, for `bench/commands.py` to time.
//!
//! Usage: repeat TIMES BOOK open|from_markdown|roll|odds|set|save [TEXT [FIRST]], where FIRST is rolled once beforehand.

use std::error::Error;
use std::hint::black_box;

use houserule::Game;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [times, book, call, rest @ ..] = &arguments[..] else { return Err("give TIMES BOOK CALL".into()) };
    let text = rest.first().map_or("", String::as_str);
    let mut game = Game::open(book)?;
    if let Some(first) = rest.get(1) {
        game.roll(first)?;
    }
    for _ in 0..times.parse::<u32>()? {
        match call.as_str() {
            "open" => game = Game::open(book)?,
            "from_markdown" => game = Game::from_markdown(&std::fs::read_to_string(book)?)?,
            "roll" => drop(black_box(game.roll(text)?)),
            "odds" => drop(black_box(game.odds(text)?)),
            "set" => game.set(text, "off")?,
            "save" => game.world = serde_json::from_str(&serde_json::to_string(&game.world)?)?,
            other => return Err(format!("there is no call named {other}").into()),
        }
    }
    Ok(())
}
