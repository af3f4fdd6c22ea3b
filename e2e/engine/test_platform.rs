//! A platform under a test root: real certificates, collateral and quotes, and stand-ins for the devices and a PCCS.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use hadal_attest::{Device, Hardware};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rcgen::*;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair as _};
use serde_json::{Value, json};

use crate::http;

pub const MEASUREMENT: [u8; 32] = [0xAB; 32];
const INTEL_VENDOR: &str = "939a7233f79c4ca9940a0db3957f0607";
const SGX_OID: [u8; 9] = [0x2A, 0x86, 0x48, 0x86, 0xF8, 0x4D, 1, 13, 1];
const QE_SIGNER: [u8; 32] = [0x51; 32];
const PLATFORM_SVN: u8 = 5;

#[derive(Clone, Copy)]
pub struct Enclave {
    pub measurement: [u8; 32],
    pub svn: u16,
    pub debug: bool,
}

pub const GENUINE: Enclave = Enclave { measurement: MEASUREMENT, svn: 3, debug: false };

pub struct Platform {
    pub hardware: Hardware,
    pub root: Vec<u8>,
    root_crl: Vec<u8>,
    pck_crl: Vec<u8>,
    pck_issuers: String,
    pck_chain: String,
    tcb_chain: String,
    pck_key: KeyPair,
    tcb_key: KeyPair,
}

fn der(tag: u8, content: &[u8]) -> Vec<u8> {
    let length = u8::try_from(content.len()).unwrap();
    [&if length < 128 { vec![tag, length] } else { vec![tag, 0x81, length] }, content].concat()
}

fn sgx_extension() -> CustomExtension {
    let entry = |arcs: &[u8], value: Vec<u8>| der(0x30, &[der(6, &[&SGX_OID, arcs].concat()), value].concat());
    let tcb = [entry(&[2, 17], der(2, &[PLATFORM_SVN])), entry(&[2, 18], der(4, &[PLATFORM_SVN; 16]))].concat();
    let entries = [
        entry(&[1], der(4, &[7; 16])),
        entry(&[2], der(0x30, &tcb)),
        entry(&[3], der(4, &[0; 2])),
        entry(&[4], der(4, &[0; 6])),
        entry(&[5], der(0x0A, &[0])),
    ];
    CustomExtension::from_oid_content(&[1, 2, 840, 113741, 1, 13, 1], der(0x30, &entries.concat()))
}

fn named(name: &str, is_authority: bool) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, name);
    if is_authority {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    }
    params
}

fn empty_crl(issuer: &Issuer<KeyPair>) -> Vec<u8> {
    let params = CertificateRevocationListParams {
        this_update: date_time_ymd(2020, 1, 1),
        next_update: date_time_ymd(2200, 1, 1),
        crl_number: 1.into(),
        issuing_distribution_point: None,
        revoked_certs: vec![],
        key_identifier_method: KeyIdMethod::Sha256,
    };
    params.signed_by(issuer).unwrap().der().to_vec()
}

fn chain(certificates: &[&[u8]]) -> String {
    certificates.iter().map(|der| pem::encode(&pem::Pem::new("CERTIFICATE", *der))).collect()
}

fn signer(key: &KeyPair) -> EcdsaKeyPair {
    EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &key.serialize_der(), &SystemRandom::new()).unwrap()
}

fn sign(key: &KeyPair, message: &[u8]) -> Vec<u8> {
    signer(key).sign(&SystemRandom::new(), message).unwrap().as_ref().to_vec()
}

fn report(enclave: Enclave, signer: [u8; 32], data: &[u8]) -> Vec<u8> {
    let mut body = vec![0; 384];
    body[48] = if enclave.debug { 0b111 } else { 0b101 };
    body[64..96].copy_from_slice(&enclave.measurement);
    body[128..160].copy_from_slice(&signer);
    body[258..260].copy_from_slice(&enclave.svn.to_le_bytes());
    body[320..320 + data.len()].copy_from_slice(data);
    body
}

/// Each of its five registers repeats a byte of the measurement.
fn domain_report(enclave: Enclave, data: &[u8]) -> Vec<u8> {
    let mut body = vec![0; 584];
    (body[120], body[123]) = (enclave.debug.into(), 0x10);
    for (start, byte) in [136, 328, 376, 424, 472].into_iter().zip(enclave.measurement) {
        body[start..start + 48].fill(byte);
    }
    body[520..].copy_from_slice(data);
    body
}

impl Platform {
    pub fn new() -> Self {
        let key = || KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).unwrap();
        let root = CertifiedIssuer::self_signed(named("Test root", true), key()).unwrap();
        let authority = CertifiedIssuer::signed_by(named("Test PCK authority", true), key(), &root).unwrap();
        let (pck_key, tcb_key, mut pck) = (key(), key(), named("Test PCK", false));
        pck.custom_extensions.push(sgx_extension());
        Self {
            hardware: Hardware::Sgx,
            pck_chain: chain(&[pck.signed_by(&pck_key, &authority).unwrap().der(), authority.der(), root.der()]),
            tcb_chain: chain(&[named("Test TCB signer", false).signed_by(&tcb_key, &root).unwrap().der(), root.der()]),
            pck_issuers: chain(&[authority.der(), root.der()]),
            root_crl: empty_crl(&root),
            pck_crl: empty_crl(&authority),
            root: root.der().to_vec(),
            pck_key,
            tcb_key,
        }
    }

    pub fn collateral(&self, tcb_status: &str, expiry_year: u32) -> String {
        let (issued, expiry) = ("2020-01-01T00:00:00Z", format!("{expiry_year}-01-01T00:00:00Z"));
        let components = |svn| vec![json!({ "svn": svn }); 16];
        let tcb = json!({ "sgxtcbcomponents": components(PLATFORM_SVN), "tdxtcbcomponents": components(0), "pcesvn": PLATFORM_SVN });
        let module =
            json!({ "mrsigner": "00".repeat(48), "attributes": "00".repeat(8), "attributesMask": "FF".repeat(8) });
        let tcb_info = json!({
            "id": self.hardware.to_string(), "version": 3, "issueDate": issued, "nextUpdate": expiry, "fmspc": "000000000000", "pceId": "0000",
            "tcbType": 0, "tdxModule": module, "tcbEvaluationDataNumber": 1,
            "tcbLevels": [{ "tcb": tcb, "tcbDate": issued, "tcbStatus": tcb_status, "advisoryIDs": ["TEST-SA-1"] }],
        })
        .to_string();
        let qe_identity = json!({
            "id": if self.hardware == Hardware::Sgx { "QE" } else { "TD_QE" }, "version": 2, "issueDate": issued, "nextUpdate": expiry, "tcbEvaluationDataNumber": 1,
            "miscselect": "00000000", "miscselectMask": "00000000", "attributes": "00".repeat(16), "attributesMask": "00".repeat(16),
            "mrsigner": hex::encode(QE_SIGNER), "isvprodid": 0,
            "tcbLevels": [{ "tcb": { "isvsvn": 1 }, "tcbDate": issued, "tcbStatus": "UpToDate" }],
        })
        .to_string();
        json!({
            "pck_crl_issuer_chain": self.pck_issuers, "root_ca_crl": hex::encode(&self.root_crl), "pck_crl": hex::encode(&self.pck_crl),
            "tcb_info_issuer_chain": self.tcb_chain, "tcb_info_signature": hex::encode(sign(&self.tcb_key, tcb_info.as_bytes())),
            "qe_identity_issuer_chain": self.tcb_chain, "qe_identity_signature": hex::encode(sign(&self.tcb_key, qe_identity.as_bytes())),
            "tcb_info": tcb_info, "qe_identity": qe_identity,
        })
        .to_string()
    }

    /// A DCAP quote: of version 3 for SGX, and 4 for TDX.
    pub fn quote(&self, enclave: Enclave, report_data: &[u8]) -> Vec<u8> {
        let (attestation_key, authentication) = (KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).unwrap(), [9; 32]);
        let public = signer(&attestation_key).public_key().as_ref()[1..].to_vec();
        let (version, kind, body) = match self.hardware {
            Hardware::Sgx => (3, 0, report(enclave, [0; 32], report_data)),
            Hardware::Tdx => (4, 0x81, domain_report(enclave, report_data)),
        };
        let header = [version, 0, 2, 0, kind, 0, 0, 0, 0, 0, 0, 0];
        let signed = [&header, &hex::decode(INTEL_VENDOR).unwrap()[..], &[0; 20], &body].concat();
        let qe_report =
            report(GENUINE, QE_SIGNER, &hadal_crypto::Digest::of(&[&public[..], &authentication].concat()).0);
        let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
        let certified = [
            &qe_report[..],
            &sign(&self.pck_key, &qe_report),
            &[32, 0],
            &authentication,
            &[5, 0],
            &counted(self.pck_chain.as_bytes()),
        ]
        .concat();
        let certified = if version == 3 { certified } else { [vec![6, 0], counted(&certified)].concat() };
        let proof = [sign(&attestation_key, &signed), public, certified].concat();
        [signed, counted(&proof)].concat()
    }
}

/// As from the real ones, a quote is made when its file is opened, from what was last written to the other.
pub fn stand_in_device(root: &Path, hardware: Hardware, quote: impl Fn(&[u8]) -> Vec<u8> + Send + 'static) {
    let (folder, [name, kind, input, output]) = match hardware {
        Hardware::Sgx => (root.join(Device::GRAMINE), ["attestation_type", "dcap", "user_report_data", "quote"]),
        Hardware::Tdx => {
            (root.join(Device::TSM).join("hadal-worker"), ["provider", "tdx_guest\n", "inblob", "outblob"])
        }
    };
    let (data, pipe) = (folder.join(input), folder.join(output));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), kind).unwrap();
    fs::write(&data, "").unwrap();
    let make_pipe = |path: &Path| assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
    make_pipe(&pipe);
    std::thread::spawn(move || {
        while let Ok(mut reader) = fs::OpenOptions::new().write(true).open(&pipe) {
            // A new pipe for the next reader, so that this one sees the end of its own.
            fs::remove_file(&pipe).unwrap();
            make_pipe(&pipe);
            reader.write_all(&quote(&fs::read(&data).unwrap())).unwrap();
        }
    });
}

/// Serves collateral as version 4 of Intel's interface has it. Returns its URL.
pub fn stand_in_pccs(collateral: &str, date: &'static str) -> String {
    let collateral: Value = serde_json::from_str(collateral).unwrap();
    let address = http::serve(move |head, _| {
        let field = |name: &str| collateral[name].as_str().unwrap();
        let chain = |name| utf8_percent_encode(field(name), NON_ALPHANUMERIC).to_string();
        let signed = |key, name| {
            format!("{{\"{key}\":{},\"signature\":\"{}\"}}", field(name), field(&format!("{name}_signature")))
        };
        let own = if field("qe_identity").contains("TD_QE") { "/tdx" } else { "/sgx" };
        let (header, body) = match head.split(' ').nth(1).unwrap().split_once("/certification/v4/") {
            Some(("/sgx", "rootcacrl")) => (None, field("root_ca_crl").into()),
            Some(("/sgx", "pckcrl?ca=processor&encoding=der")) => (
                Some(("SGX-PCK-CRL-Issuer-Chain", chain("pck_crl_issuer_chain"))),
                hex::decode(field("pck_crl")).unwrap(),
            ),
            Some((kind, "tcb?fmspc=000000000000")) if kind == own => {
                (Some(("TCB-Info-Issuer-Chain", chain("tcb_info_issuer_chain"))), signed("tcbInfo", "tcb_info").into())
            }
            Some((kind, "qe/identity")) if kind == own => (
                Some(("SGX-Enclave-Identity-Issuer-Chain", chain("qe_identity_issuer_chain"))),
                signed("enclaveIdentity", "qe_identity").into(),
            ),
            _ => return http::reply("404 Not Found", &[], &[]),
        };
        http::reply("200 OK", &Vec::from_iter(header.into_iter().chain([("Date", date.to_owned())])), &body)
    });
    format!("http://{address}")
}
