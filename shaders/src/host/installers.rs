//! The folders in which installers put the outside programs, with the newest version first.

use std::{
    cmp::Reverse,
    env, fs,
    path::{Path, PathBuf},
};

/// Such as `C:\Program Files (x86)\Windows Kits\10\bin\10.0.26100.0\x64`.
pub fn windows_sdk() -> Vec<PathBuf> {
    let usual = variable("ProgramFiles(x86)").map(|it| it.join("Windows Kits").join("10"));
    let kits = variable("WindowsSdkDir").into_iter().chain(usual);
    kits.flat_map(|kit| versions(&kit.join("bin"))).map(|it| it.join("x64")).collect()
}

/// Such as `C:\VulkanSDK\1.4.321.0\Bin`.
pub fn vulkan_sdk() -> Vec<PathBuf> {
    let usual =
        env::var("SystemDrive").map(|drive| versions(format!(r"{drive}\VulkanSDK").as_ref()));
    let sdks = variable("VULKAN_SDK").into_iter().chain(usual.unwrap_or_default());
    sdks.map(|sdk| sdk.join("bin")).collect()
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn versions(folder: &Path) -> Vec<PathBuf> {
    let mut entries = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten());
    entries.sort_by_cached_key(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        Reverse(Vec::from_iter(name.split('.').map(|number| number.parse::<u32>().ok())))
    });
    entries.iter().map(fs::DirEntry::path).collect()
}

#[test]
fn versions_are_ordered_as_numbers() {
    let root = tempfile::tempdir().unwrap();
    let newest_first = ["1.10.0.0", "1.4.321.0", "1.4.99.0", "x64"].map(|it| root.path().join(it));
    newest_first.iter().for_each(|folder| fs::create_dir(folder).unwrap());
    assert_eq!(versions(root.path()), newest_first);
}
