//! Seeded text from a grammar.

/// SplitMix64, so that a seed gives the same text for ever.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }
}

/// Each rule's name with its forms, in which `«name»` stands for another rule.
pub struct Grammar(pub &'static [(&'static str, &'static [&'static str])]);

impl Grammar {
    pub fn generate(&self, rule: &str, random: &mut Random) -> String {
        let (_, forms) = self.0.iter().find(|(name, _)| *name == rule).expect(rule);
        let mut pieces = forms[random.below(forms.len())].split('«');
        let mut text = pieces.next().unwrap().to_owned();
        for (inner, after) in pieces.map(|piece| piece.split_once('»').unwrap()) {
            text += &self.generate(inner, random);
            text += after;
        }
        text
    }
}
