//! Disjoint sets of small numbers, which can be joined.

#[derive(Clone, Debug)]
pub struct Partition {
    /// The root of a set is its least member.
    parents: Vec<u32>,
}

impl Partition {
    /// Each number below `size` by itself.
    pub fn new(size: usize) -> Self {
        Self {
            parents: (0..size as u32).collect(),
        }
    }

    /// The least member of this one's set.
    #[inline]
    pub fn least_of(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    #[inline]
    pub fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.least_of(one), self.least_of(other));
        self.parents[one.max(other) as usize] = one.min(other);
    }

    /// Each in ascending order, and in the order of their least members.
    pub fn into_sets(mut self) -> Vec<Vec<u32>> {
        let mut sets = vec![Vec::new(); self.parents.len()];
        for member in 0..self.parents.len() as u32 {
            sets[self.least_of(member) as usize].push(member);
        }
        sets.retain(|set| !set.is_empty());
        sets
    }
}
