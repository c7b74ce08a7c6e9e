//! Bootstrap tokens and certificate keys that are written out.

use crate::claims::{Mention, Secret};
use crate::read::Reader;
use crate::secrets::{is_key, is_token};
use crate::tree::Field;

const STOCK_TOKEN: &str = "abcdef.0123456789abcdef";

/// Whether a secret is too regular to be anything but a dummy.
fn is_dummy(secret: &str) -> bool {
    let runs =
        secret.as_bytes().windows(2).filter(|pair| pair[1] == pair[0] || pair[1] == pair[0].wrapping_add(1));
    runs.count() * 2 > secret.len()
}

pub fn read_token(reader: &mut Reader, field: Field, mention: Mention) {
    let Some(token) = reader.lenient::<String>(field).into_claim() else { return };
    if token.value == STOCK_TOKEN && mention == Mention::Init {
        reader.claims.secrets.push(token.with(Secret::StockToken));
    } else if is_token(&token.value) && !is_dummy(&token.value) {
        reader.claims.secrets.push(token.with(Secret::Token));
    }
}

pub fn read_key(reader: &mut Reader, field: Field) {
    let key = reader.lenient::<String>(field).into_claim();
    let key = key.filter(|key| is_key(&key.value) && !is_dummy(&key.value));
    reader.claims.secrets.extend(key.map(|key| key.with(Secret::CertificateKey)));
}
