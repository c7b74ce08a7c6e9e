//! The settings that a CNI logs.

use crate::catalogue::Slot;
use crate::claims::{CalicoForm, CalicoPool, Claim, ComponentSetting, Mtu, Setting, SettingName};
use crate::read::Reader;
use crate::releases::cni::CniKind;

pub fn read(reader: &mut Reader, slot: Slot, value: &Claim<String>) {
    let claims = &mut reader.claims;
    match slot {
        Slot::FlannelNetwork => {
            claims.pod_range_settings.extend(ComponentSetting::of(value.parsed(), SettingName::FlannelLog))
        }
        Slot::CalicoPool => claims.calico_pools.extend(value.parsed().map(|range| CalicoPool {
            form: CalicoForm::Resource,
            range: Setting::Set(range),
            block: Setting::Unknown,
            transport: None,
        })),
        Slot::CalicoMtu => {
            claims.mtus.extend(value.parsed().map(|bytes| Mtu { cni: CniKind::Calico, bytes }))
        }
        _ => {}
    }
}
