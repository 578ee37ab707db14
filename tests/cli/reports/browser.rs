//! Runs a script in a page, in headless Chromium.

use serde_json::Value;
use std::{
    env, fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

/// Only a browser that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// What scripts may use.
const HELPERS: &str = r#"
    const one = (selector) => document.querySelector(selector);
    const all = (selector) => [...document.querySelectorAll(selector)];
    const set = (control, value) => {
        control.value = value;
        control.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const until = async (condition) => {
        for (let turn = 0; !condition(); turn++) {
            if (turn > 3000) throw new Error(`never true: ${condition}`);
            await new Promise((resume) => setTimeout(resume, 20));
        }
    };"#;

/// What `script`, the body of an async function, returns. `DXPARITY_CHROMIUM` may name the browser.
pub fn run(page: &str, script: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    // The result comes back through the console, which the browser logs to standard error.
    let script = format!(
        "(async () => {{ {HELPERS} {script} }})().catch((error) => ({{ failed: error.stack }}))
             .then((found) => console.log('FOUND' + JSON.stringify(found) + 'FOUND'))"
    );
    fs::write(&file, format!("{page}<script>{script}</script>")).unwrap();
    let mut browser = Command::new(env::var_os("DXPARITY_CHROMIUM").unwrap_or("chromium".into()))
        // Containers, where tests usually run, have no sandbox to offer.
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--window-size=1400,1000"])
        .args(["--enable-logging=stderr", "--disable-background-networking"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(file)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .expect("Chromium is installed");
    let log = BufReader::new(browser.stderr.take().unwrap()).lines().map_while(Result::ok);
    let (sender, receiver) = mpsc::channel();
    let is_final = |line: &String| line.contains("\"FOUND") || line.contains("\"Uncaught");
    thread::spawn(move || sender.send({ log }.find(is_final)));
    let message = receiver.recv_timeout(PATIENCE);
    browser.kill().and_then(|()| browser.wait()).unwrap();
    let message = message.expect("the script ends").expect("the browser runs the page");
    let found = message.split("FOUND").nth(1).unwrap_or_else(|| panic!("{message}"));
    let found: Value = serde_json::from_str(found).unwrap();
    assert!(found["failed"].is_null(), "{found}");
    found
}
