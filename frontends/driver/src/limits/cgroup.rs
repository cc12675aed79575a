//! Finds the memory limit that Linux's control groups put on this process.
//!
//! Slurm and systemd often set it on a group above the process's own, so all of those count.

use std::fs;
use std::path::{Path, PathBuf};

/// Of version 2, then of version 1. Above `memory.high` a process is slowed to a crawl.
const LIMIT_FILES: [&str; 3] = ["memory.max", "memory.high", "memory.limit_in_bytes"];

pub fn memory_limit() -> Option<u64> {
    let read = |path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
    least_limit(&read("/proc/self/cgroup")?, &read("/proc/self/mountinfo")?)
}

fn least_limit(memberships: &str, mounts: &str) -> Option<u64> {
    let groups = mounts.lines().flat_map(|mount| groups(mount, memberships));
    groups.filter_map(|group| own_limit(&group)).min()
}

/// The folders of the process's group and those above it, under one line of `mountinfo`.
fn groups(mount: &str, memberships: &str) -> Vec<PathBuf> {
    let (own, shared) = mount.split_once(" - ").unwrap_or_default();
    let [own, shared] = [own, shared].map(|fields| Vec::from_iter(fields.split(' ')));
    let names = |list: &str, controller| list.split(',').any(|it| it == controller);
    let (controller, root, point) = match (&own[..], &shared[..]) {
        ([_, _, _, root, point, ..], ["cgroup2", ..]) => ("", root, point),
        ([_, _, _, root, point, ..], ["cgroup", _, options]) if names(options, "memory") => {
            ("memory", root, point)
        }
        _ => return Vec::new(),
    };
    let below_root = memberships.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let path = Path::new(path).strip_prefix(unescaped(root)).ok()?;
        names(controllers, controller).then_some(path)
    });
    let point = unescaped(point);
    let ancestors = below_root.unwrap_or(Path::new("")).ancestors();
    ancestors.map(|path| point.join(path)).collect()
}

fn unescaped(field: &str) -> PathBuf {
    field.replace(r"\040", " ").replace(r"\134", r"\").into()
}

fn own_limit(group: &Path) -> Option<u64> {
    let read = |name| fs::read_to_string(group.join(name)).unwrap_or_default();
    // Version 1 gives the limit of the groups above too, which a container cannot see.
    let statistics = read("memory.stat");
    let mut lines = statistics.lines();
    let inherited = lines.find_map(|line| line.strip_prefix("hierarchical_memory_limit "));
    let limits = LIMIT_FILES.map(read);
    let limits = limits.iter().map(String::as_str).chain(inherited);
    limits.filter_map(|text| text.trim().parse().ok()).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `mount` has `@` in place of the mount point, under which the files lie.
    fn limit(memberships: &str, mount: &str, files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        let point = folder.path().to_str().unwrap();
        least_limit(memberships, &mount.replace('@', point))
    }

    #[test]
    fn version_2_takes_the_least_limit_on_the_way_up() {
        let mount = "30 24 0:26 / @ rw,nosuid shared:4 - cgroup2 cgroup2 rw";
        let files = [
            ("jobs/memory.max", "9000"),
            ("jobs/one/memory.max", "5000"),
            ("jobs/one/step/memory.max", "max"),
            ("jobs/two/memory.high", "1000"),
        ];
        assert_eq!(limit("0::/jobs/one/step", mount, &files), Some(5000));
        assert_eq!(limit("0::/jobs/two", mount, &files), Some(1000));
        assert_eq!(limit("0::/", mount, &files), None);
    }

    #[test]
    fn version_1_follows_the_memory_controller() {
        let mount = "40 36 0:36 / @ rw - cgroup cgroup rw,memory";
        let files = [
            ("job/memory.limit_in_bytes", "7000"),
            ("job/step/memory.limit_in_bytes", "9223372036854771712"),
            ("other/memory.limit_in_bytes", "10"),
        ];
        let memberships = "5:cpu,cpuacct:/other\n4:memory:/job/step\n0::/other";
        assert_eq!(limit(memberships, mount, &files), Some(7000));
    }

    #[test]
    fn a_container_sees_only_its_own_part_of_the_tree() {
        let mount = "40 36 0:36 /pod/box @ ro - cgroup cgroup rw,memory";
        let files = [
            ("memory.limit_in_bytes", "8000"),
            ("memory.stat", "rss 1\nhierarchical_memory_limit 6000"),
        ];
        assert_eq!(limit("4:memory:/pod/box", mount, &files), Some(6000));
    }
}
