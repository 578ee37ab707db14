//! Commands that can be pasted into a shell: a POSIX one, or on Windows both cmd and PowerShell.

use std::path::Path;

/// Has PowerShell pass on the rest of a line as cmd does. cmd passes on this word too, so dxparity
/// ignores it.
pub const STOP_PARSING: &str = "--%";

/// `dxparity` and its arguments, quoted where they need it.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("dxparity {}", arguments(words))
}

/// Arguments to add to a command, quoted where they need it.
pub fn arguments(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words = Vec::from_iter(words);
    let words = Vec::from_iter(words.iter().map(AsRef::as_ref));
    if cfg!(windows) { for_windows(&words) } else { for_posix(&words) }
}

/// A path in a form that is not taken for an option.
pub fn path_argument(path: impl AsRef<Path>) -> String {
    let text = path.as_ref().display().to_string();
    if text.starts_with('-') { format!("./{text}") } else { text }
}

fn is_made_of(word: &str, signs: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
}

fn for_posix(words: &[&str]) -> String {
    let spell = |&word: &&str| match is_made_of(word, "-_./:=,+@") {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    Vec::from_iter(words.iter().map(spell)).join(" ")
}

fn for_windows(words: &[&str]) -> String {
    // PowerShell reads these even in quotes, and its older versions drop an empty word.
    let misleads =
        |word: &&str| word.is_empty() || word.contains(['$', '`', '%', '"', '“', '”', '„']);
    let spell = |&word: &&str| {
        // PowerShell splits `-DSCALE=1.5` at the dot.
        let is_split =
            word.starts_with('-') && !word.starts_with("--") && word.contains(['.', ':']);
        if is_made_of(word, r"-_./:=+\") && !is_split { word.to_owned() } else { in_quotes(word) }
    };
    let stop = words.iter().any(misleads).then(|| STOP_PARSING.to_owned());
    Vec::from_iter(stop.into_iter().chain(words.iter().map(spell))).join(" ")
}

/// A word as a Windows program reads it back from its command line.
fn in_quotes(word: &str) -> String {
    // Backslashes count by pairs only before a quote.
    let double_last = |part: &str| part.to_owned() + &part[part.trim_end_matches('\\').len()..];
    let quote = |part: &str| {
        format!("\"{}\"", Vec::from_iter(part.split('"').map(double_last)).join("\"\""))
    };
    // cmd expands `%NAME%` even in quotes, but not once the quotes are part of the name.
    Vec::from_iter(word.split('%').map(quote)).join("%")
}

#[test]
fn quotes_what_a_posix_shell_would_read() {
    let line = for_posix(&["check", "a b/$(x).toml", "it's", "", "--port=a.wgsl"]);
    assert_eq!(line, r"check 'a b/$(x).toml' 'it'\''s' '' --port=a.wgsl");
}

#[test]
fn quotes_what_cmd_or_powershell_would_read() {
    let line =
        for_windows(&[r"C:\a.cso", r"My Mods\", "t0=1,2", "a&b", "-DX=1.5", "--port=a.wgsl"]);
    assert_eq!(line, r#"C:\a.cso "My Mods\\" "t0=1,2" "a&b" "-DX=1.5" --port=a.wgsl"#);
    let line = for_windows(&["$Globals.x", "", r#"A=\"b""#, "a%PATH%"]);
    assert_eq!(line, r#"--% "$Globals.x" "" "A=\\""b""" "a"%"PATH"%"""#);
}
