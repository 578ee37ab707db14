//! `dxparity devices`, and the option that picks a device for other commands.

use super::{Outcome, output::Console};
use dxparity::report::terminal::SelfTestSummary;
use runtime::{Adapter, Device, Options};
use std::fmt::Write;
use verify::{Verdict, engine::Engine, selftest};

/// Picks the device that runs shaders.
#[derive(clap::Args, Clone)]
pub struct DeviceArgs {
    /// The Vulkan device: its number in `dxparity devices`, or part of its name [default: lavapipe]
    #[arg(long, value_name = "NUMBER|NAME", env = "DXPARITY_DEVICE")]
    device: Option<String>,
}

impl DeviceArgs {
    pub fn options(&self) -> Options {
        Options { selector: self.device.clone(), ..Options::default() }
    }

    pub fn open(&self) -> runtime::Result<Device> {
        Device::open(&self.options())
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity devices
  dxparity devices --self-test --device nvidia")]
pub struct Args {
    /// Run a table of Direct3D's answers on the device, and name each one that it misses
    #[arg(long)]
    self_test: bool,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        if self.self_test {
            let engine = Engine::new(self.device.open()?);
            let (device, test) = (engine.device().identity(), selftest::on_vulkan(&engine)?);
            let body = serde_json::json!({ "device": device, "self_test": test });
            return console.report(
                test.verdict(),
                &body,
                format_args!("{device}\n{}", SelfTestSummary(&test)),
            );
        }
        let devices = runtime::adapters()?;
        let mut text = String::new();
        for (number, adapter) in devices.iter().enumerate() {
            describe(&mut text, number, adapter)?;
        }
        console.report(Verdict::Equal, &serde_json::json!({ "devices": devices }), text)
    }
}

fn describe(text: &mut String, number: usize, adapter: &Adapter) -> std::fmt::Result {
    let Adapter { identity, default, unusable, lacks } = adapter;
    let default = if *default { " (default)" } else { "" };
    writeln!(text, "{number}: {identity}, Vulkan {}{default}", identity.vulkan)?;
    for (label, items) in [("unusable without", unusable), ("lacks", lacks)] {
        if !items.is_empty() {
            writeln!(text, "   {label}: {}", items.join(", "))?;
        }
    }
    Ok(())
}
