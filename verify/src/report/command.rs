//! Commands that can be pasted into a shell.

/// `dxparity` and its arguments, quoted for a POSIX shell where they need it.
pub fn command_line(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./:=,+@".contains(letter);
    let mut line = String::from("dxparity");
    for argument in arguments {
        let word = argument.as_ref();
        if !word.is_empty() && word.chars().all(is_plain) {
            line += &format!(" {word}");
        } else {
            line += &format!(" '{}'", word.replace('\'', r"'\''"));
        }
    }
    line
}

#[test]
fn quotes_what_a_shell_would_read() {
    let line = command_line(["check", "a b/$(x).toml", "it's", "", "--port=a.wgsl"]);
    assert_eq!(line, r"dxparity check 'a b/$(x).toml' 'it'\''s' '' --port=a.wgsl");
}
