//! What a power cut would leave of a folder.
//!
//! Only what POSIX promises is sure: a file's bytes as of its last `fsync`, and a folder's names as
//! of the folder's own. A rename is whole or undone, as on every journalling file system.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ffi::OsString,
    fs::{self, File},
    os::unix::fs::{FileExt, MetadataExt},
    path::{Path, PathBuf},
};

use fastrand::Rng;

use super::Tree;

const SECTOR: usize = 512;

type Inode = u64;
/// What each name in each folder stands for.
type Names = BTreeMap<(Inode, OsString), Inode>;

pub struct Disk {
    top: PathBuf,
    nodes: HashMap<Inode, Node>,
    synced: Names,
}

struct Node {
    /// Held open, so that the file outlasts its name and no other gets its inode.
    file: File,
    /// None for a folder.
    synced: Option<Vec<u8>>,
}

impl Disk {
    /// Takes all that is now below `top` as synced.
    pub fn settled(top: &Path) -> Disk {
        let mut disk = Disk { top: top.into(), nodes: HashMap::new(), synced: Names::new() };
        disk.synced = disk.names();
        for node in disk.nodes.values_mut().filter(|node| node.synced.is_some()) {
            node.synced = Some(content(&node.file));
        }
        disk
    }

    /// Takes note of an `fsync`.
    pub fn sync(&mut self, file: File) {
        let inode = self.track(file);
        let node = self.nodes.get_mut(&inode).unwrap();
        if node.synced.is_some() {
            node.synced = Some(content(&node.file));
            return;
        }
        let now = self.names();
        let within = self.changes(&now).filter(|((folder, _), _)| *folder == inode);
        self.commit(within.map(|(_, inode)| inode).collect(), &now);
    }

    /// Drops all that is not synced, or with `luck` a random part of it. Says whether that changed
    /// anything.
    pub fn cut_power(&mut self, mut luck: Option<&mut Rng>) -> bool {
        let now = self.names();
        if let Some(luck) = &mut luck {
            let lucky = self.changes(&now).filter(|_| luck.u8(..3) == 0);
            self.commit(lucky.map(|(_, inode)| inode).collect(), &now);
        }
        let mut left = Tree::default();
        let mut folders = vec![(fs::metadata(&self.top).unwrap().ino(), PathBuf::new())];
        while let Some((folder, path)) = folders.pop() {
            for ((_, name), inode) in self.synced.iter().filter(|(name, _)| name.0 == folder) {
                let node = &self.nodes[inode];
                let bytes = match (&node.synced, &mut luck) {
                    (Some(synced), Some(luck)) => Some(tear(synced, content(&node.file), luck)),
                    (synced, _) => synced.clone(),
                };
                folders.extend(bytes.is_none().then(|| (*inode, path.join(name))));
                left.0.insert(path.join(name), bytes);
            }
        }
        let dropped = left != Tree::read(&self.top);
        left.write(&self.top);
        *self = Disk::settled(&self.top);
        dropped
    }

    fn track(&mut self, file: File) -> Inode {
        let metadata = file.metadata().unwrap();
        let synced = metadata.is_file().then(Vec::new);
        self.nodes.entry(metadata.ino()).or_insert(Node { file, synced });
        metadata.ino()
    }

    /// The names as programs see them now.
    fn names(&mut self) -> Names {
        let top = self.top.clone();
        let name = |path: PathBuf| {
            let path = top.join(path);
            let folder = fs::metadata(path.parent()?).ok()?.ino();
            Some(((folder, path.file_name()?.into()), self.track(File::open(&path).ok()?)))
        };
        Tree::paths(&top).filter_map(name).collect()
    }

    /// The names that have come or gone since they were synced.
    fn changes<'a>(
        &'a self,
        now: &'a Names,
    ) -> impl Iterator<Item = (&'a (Inode, OsString), Inode)> {
        let differs = |(name, _): &(&_, &Inode)| now.get(*name) != self.synced.get(*name);
        now.iter().chain(&self.synced).filter(differs).map(|(name, &inode)| (name, inode))
    }

    /// Makes the present names of `inodes` last, and those of any that they replaced.
    fn commit(&mut self, mut inodes: BTreeSet<Inode>, now: &Names) {
        while let Some(inode) = inodes.pop_first() {
            let own = self.changes(now).filter(|change| change.1 == inode);
            for name in own.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
                inodes.extend(self.synced.remove(&name).iter().chain(now.get(&name)));
                self.synced.extend(now.get(&name).map(|&inode| (name, inode)));
            }
        }
    }
}

fn content(file: &File) -> Vec<u8> {
    let mut bytes = vec![0; file.metadata().unwrap().len() as usize];
    let read = file.read_at(&mut bytes, 0).unwrap();
    bytes.truncate(read);
    bytes
}

/// A file of which some sectors, and perhaps the length, reached the disk.
fn tear(synced: &[u8], written: Vec<u8>, luck: &mut Rng) -> Vec<u8> {
    let (lengths, share) = ([synced.len(), written.len()], [0.0, 0.5, 0.9, 1.0][luck.usize(..4)]);
    let (least, most) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
    let mut left = synced.to_vec();
    left.resize(most, 0);
    for (place, sector) in left.chunks_mut(SECTOR).zip(written.chunks(SECTOR)) {
        if luck.f64() < share {
            place[..sector.len()].copy_from_slice(sector);
        }
    }
    left.truncate([least, most, most, luck.usize(least..=most)][luck.usize(..4)]);
    left
}
