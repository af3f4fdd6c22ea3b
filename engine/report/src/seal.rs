//! An export carries its receipts, and ends with a signature over all that comes before.

use std::io::{self, Cursor, Read, Write};

use hadal_attest::Verifier;
use hadal_crypto::{Digest, Identity, PublicIdentity, Signature, Signed};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::{CardResult, Document, Receipt, ReceiptError, Shown, SignedReceipt};

const SEAL: &str = "<!--hadal-seal/";
const FORMAT: &str = "1";
const DOCUMENT: &str = "<script type=\"application/json\" id=\"hadal-document\">";
/// A workbook may hold a part that nothing refers to, as long as it is XML.
const RECEIPTS: &str = "hadal-receipts.xml";
const MAX_RECEIPTS_BYTES: u64 = 64 << 20;

pub struct Verified {
    pub signer: PublicIdentity,
    /// Each with its card's title.
    pub receipts: Vec<(String, Receipt)>,
    /// False for receipts that came without an export.
    pub is_sealed: bool,
}

impl Document {
    pub fn results(&self) -> impl Iterator<Item = (&str, &CardResult)> {
        self.cards.iter().filter_map(|card| {
            if let Shown::Figure { result } = &card.content { Some((&*card.title, &**result)) } else { None }
        })
    }

    pub fn receipts(&self) -> Vec<(String, SignedReceipt)> {
        self.results().map(|(title, result)| (title.to_owned(), result.receipt.clone())).collect()
    }
}

/// JSON that can stand inside HTML or XML, since it has no character that means anything there.
fn inert(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(value).expect("a document is plain data");
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

fn seal(bytes: &[u8], identity: &Identity) -> String {
    let signature = identity.sign(Signed::Export, &Digest::of(bytes).0);
    format!("{SEAL}{FORMAT} {}-->\n", inert(&(identity.public(), signature)))
}

/// `viewer` is the script that draws the document.
pub fn sealed_html(document: &Document, viewer: &str, identity: &Identity) -> Vec<u8> {
    let title = document.name.replace('&', "&amp;").replace('<', "&lt;");
    let (data, script) = (inert(document), viewer.replace("</script", "<\\/script").replace("<!--", "\\x3C!--"));
    let page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'unsafe-inline'; \
         style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'\">\n<title>{title}</title>\n\
         <body>\n<noscript>This report is drawn by a script. Open it in a browser.</noscript>\n<div id=\"root\"></div>\n\
         {DOCUMENT}{data}</script>\n<script>{script}</script>\n</body>\n</html>\n"
    );
    [page.as_bytes(), seal(page.as_bytes(), identity).as_bytes()].concat()
}

/// Adds `files` and the receipts to an archive, or to a new one. The seal is its comment.
pub fn sealed_zip(
    archive: Option<Vec<u8>>,
    files: &[(String, Vec<u8>)],
    document: &Document,
    identity: &Identity,
) -> io::Result<Vec<u8>> {
    let mut writer = match archive {
        Some(bytes) => ZipWriter::new_append(Cursor::new(bytes))?,
        None => ZipWriter::new(Cursor::new(Vec::new())),
    };
    let receipts = (RECEIPTS.to_owned(), format!("<receipts>{}</receipts>", inert(&document.receipts())).into_bytes());
    for (name, bytes) in files.iter().chain([&receipts]) {
        writer.start_file(name, SimpleFileOptions::default())?;
        writer.write_all(bytes)?;
    }
    let length = seal(&[], identity).len();
    writer.set_raw_comment(vec![b' '; length].into())?;
    let mut bytes = writer.finish()?.into_inner();
    bytes.truncate(bytes.len() - length);
    bytes.extend(seal(&bytes, identity).into_bytes());
    Ok(bytes)
}

/// Checks an export, or a file of receipts, with no workspace and no network.
pub fn verify(file: &[u8], verifier: &Verifier) -> Result<Verified, ReceiptError> {
    let (signer, signed) = match serde_json::from_slice::<Vec<(String, SignedReceipt)>>(file) {
        Ok(receipts) => (None, receipts),
        Err(_) => {
            let (signer, content) = unsealed(file)?;
            (
                Some(signer),
                if content.starts_with(b"PK") {
                    in_archive(file).ok_or(ReceiptError::Foreign)
                } else {
                    in_page(content)
                }?,
            )
        }
    };
    let (is_sealed, first) = (signer.is_some(), signed.first().map(|(_, receipt)| receipt.signer));
    let signer = signer.or(first).ok_or(ReceiptError::Foreign)?;
    let check = |(title, receipt): (String, SignedReceipt)| match receipt.signer == signer {
        true => Ok((title, receipt.verify(verifier)?)),
        false => Err(ReceiptError::Changed),
    };
    Ok(Verified { signer, is_sealed, receipts: signed.into_iter().map(check).collect::<Result<_, _>>()? })
}

fn unsealed(file: &[u8]) -> Result<(PublicIdentity, &[u8]), ReceiptError> {
    let at = file.windows(SEAL.len()).rposition(|window| window == SEAL.as_bytes()).ok_or(ReceiptError::Foreign)?;
    let (content, seal) = (&file[..at], String::from_utf8_lossy(&file[at + SEAL.len()..]));
    let (format, rest) = seal.split_once(' ').ok_or(ReceiptError::Changed)?;
    if format != FORMAT {
        return Err(ReceiptError::TooNew);
    }
    let (signer, signature): (PublicIdentity, Signature) =
        rest.strip_suffix("-->\n").and_then(|json| serde_json::from_str(json).ok()).ok_or(ReceiptError::Changed)?;
    signer.verify(Signed::Export, &Digest::of(content).0, &signature).map_err(|_| ReceiptError::Changed)?;
    Ok((signer, content))
}

fn in_page(page: &[u8]) -> Result<Vec<(String, SignedReceipt)>, ReceiptError> {
    let page = String::from_utf8_lossy(page);
    let json = page.split_once(DOCUMENT).and_then(|(_, rest)| rest.split('<').next());
    let document: Document = json.and_then(|json| serde_json::from_str(json).ok()).ok_or(ReceiptError::Foreign)?;
    for (_, result) in document.results() {
        if result.receipt.open()?.result != result.figure.digest() {
            return Err(ReceiptError::Changed);
        }
    }
    Ok(document.receipts())
}

fn in_archive(file: &[u8]) -> Option<Vec<(String, SignedReceipt)>> {
    let (mut archive, mut xml) = (ZipArchive::new(Cursor::new(file)).ok()?, String::new());
    archive.by_name(RECEIPTS).ok()?.take(MAX_RECEIPTS_BYTES).read_to_string(&mut xml).ok()?;
    serde_json::from_str(xml.strip_prefix("<receipts>")?.strip_suffix("</receipts>")?).ok()
}
