//! Breaks a long statement into lines.

use super::INDENT;

/// The longest statement that stays on one line, without its indent.
const LONGEST: usize = 124;

/// A statement that is too long and ends in a call gets a line for each of that call's arguments.
pub fn wrapped(statement: String, depth: usize) -> String {
    let Some(rest) = statement.strip_suffix(");").filter(|_| statement.len() > LONGEST) else {
        return statement;
    };
    let (mut open, mut end, mut arguments) = (0, rest.len(), Vec::new());
    for (at, letter) in rest.char_indices().rev() {
        match (letter, open) {
            (')', _) => open += 1,
            (',' | '(', 0) => {
                arguments.push(format!("{}{}", INDENT.repeat(depth + 1), rest[at + 1..end].trim()));
                end = at;
                if letter == '(' {
                    break;
                }
            }
            ('(', _) => open -= 1,
            _ => {}
        }
    }
    if arguments.len() < 2 || end > LONGEST / 2 {
        return statement;
    }
    arguments.reverse();
    format!("{}(\n{}\n{});", &rest[..end], arguments.join(",\n"), INDENT.repeat(depth))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_arguments_of_the_last_call_get_lines() {
        let part = format!("dot({}, b)", "a".repeat(LONGEST / 2));
        assert_eq!(wrapped(format!("v = f({part});"), 0), format!("v = f({part});"));
        assert_eq!(
            wrapped(format!("v = f({part}, {part});"), 1),
            format!("v = f(\n        {part},\n        {part}\n    );")
        );
    }
}
