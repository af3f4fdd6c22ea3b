//! TLS 1.3 with raw Ed25519 keys (RFC 7250) at both ends, and no resumption.
//!
//! The handshake proves that each end holds its key. Whose key it is gets settled by the worker's `Hello`, before
//! [`connect`] or [`Acceptor::accept`] gives out a channel.

use std::io;
use std::sync::Arc;

use hadal_attest::Binding;
use hadal_crypto::{Digest, Identity, PublicIdentity, Signature, Signed, TLS_EXPORTER};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{AlwaysResolvesClientRawPublicKeys, Resumption};
use rustls::crypto::{CryptoProvider, ring, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{AlwaysResolvesServerRawPublicKeys, NoServerSessionStorage};
use rustls::sign::CertifiedKey;
use rustls::{
    AlertDescription, ClientConfig, ConnectionCommon, DigitallySignedStruct, DistinguishedName, Error, ServerConfig,
    SignatureScheme,
};
use tokio::io::BufReader;
use tokio::net::TcpStream;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::{Channel, ChannelError, Greeting, LEVEL, Reply, RosterEntry, WorkerUrl};

/// The version of the handshake and the frames. What the messages may say is the greeting's level.
const ALPN: &[u8] = b"hadal/1";
const READ_BYTES: usize = 1 << 17;

pub async fn connect(url: &WorkerUrl, own: &Identity) -> Result<Channel, ChannelError> {
    let is_pinned = |identity: PublicIdentity, tls_key: PublicIdentity, endorsement: &Signature| {
        identity == url.fingerprint && identity.verify(Signed::TlsKey, &tls_key.spki(), endorsement).is_ok()
    };
    handshake(&url.address, own, is_pinned).await
}

/// `is_expected` is given the worker's identity, its TLS key, and the one's signature of the other.
async fn handshake(
    address: &str,
    own: &Identity,
    is_expected: impl FnOnce(PublicIdentity, PublicIdentity, &Signature) -> bool,
) -> Result<Channel, ChannelError> {
    let mut config = ClientConfig::builder_with_provider(provider().into())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Possession))
        .with_client_cert_resolver(Arc::new(AlwaysResolvesClientRawPublicKeys::new(certified(own)?)));
    config.alpn_protocols = vec![ALPN.to_vec()];
    config.resumption = Resumption::disabled();
    config.enable_sni = false;

    let socket = TcpStream::connect(address).await?;
    socket.set_nodelay(true)?;
    let name = ServerName::try_from("worker").map_err(io::Error::other)?;
    let stream = TlsConnector::from(Arc::new(config)).connect(name, BufReader::with_capacity(READ_BYTES, socket));
    let stream = stream.await.map_err(|error| match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        // No version is earlier than this one's.
        Some(Error::AlertReceived(AlertDescription::NoApplicationProtocol)) => ChannelError::Later,
        _ => error.into(),
    })?;
    let tls_key = peer_key(stream.get_ref().1)?;
    let binding = binding(stream.get_ref().1, tls_key)?;
    let mut channel = Channel::new(stream.into(), binding);

    let (Reply::Hello { identity, endorsement, allowed, greeting }, _) = channel.receive().await? else {
        return Err(ChannelError::Protocol);
    };
    if !is_expected(identity, tls_key, &endorsement) {
        return Err(ChannelError::Fingerprint);
    }
    if greeting.oldest > LEVEL {
        return Err(ChannelError::Later);
    }
    channel.greeting = greeting;
    if allowed { Ok(channel) } else { Err(ChannelError::NotAllowed) }
}

/// Who is at the other end of an accepted connection.
pub enum Peer {
    Workspace(PublicIdentity),
    /// Another worker, which a workspace has said will come.
    Guest(PublicIdentity),
}

pub struct Acceptor {
    tls: TlsAcceptor,
    tls_key: Identity,
    identity: PublicIdentity,
    endorsement: Signature,
}

impl Acceptor {
    /// Makes a TLS key that is never stored. The host can read `identity` from its disk, but not this key.
    pub fn new(identity: &Identity) -> io::Result<Self> {
        let tls_key = Identity::generate();
        let mut config = ServerConfig::builder_with_provider(provider().into())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .map_err(io::Error::other)?
            .with_client_cert_verifier(Arc::new(Possession))
            .with_cert_resolver(Arc::new(AlwaysResolvesServerRawPublicKeys::new(certified(&tls_key)?)));
        config.alpn_protocols = vec![ALPN.to_vec()];
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        Ok(Self {
            tls: Arc::new(config).into(),
            identity: identity.public(),
            endorsement: identity.sign(Signed::TlsKey, &tls_key.public().spki()),
            tls_key,
        })
    }

    /// As a roster names it.
    pub fn tls_key(&self) -> Digest {
        Digest::of(&self.tls_key.public().spki())
    }

    /// Connects to another member of a pool. Each end proves the TLS key that the workspace saw in its evidence.
    pub async fn link(&self, member: &RosterEntry) -> Result<Channel, ChannelError> {
        handshake(&member.address, &self.tls_key, |_, tls_key, _| member.has(&tls_key)).await
    }

    /// Nothing that a stranger sends after the handshake is read.
    pub async fn accept(
        &self,
        socket: TcpStream,
        greeting: Greeting,
        admit: impl FnOnce(PublicIdentity) -> Option<Peer>,
    ) -> Result<(Channel, Peer), ChannelError> {
        socket.set_nodelay(true)?;
        let stream = self.tls.accept(BufReader::with_capacity(READ_BYTES, socket)).await?;
        let key = peer_key(stream.get_ref().1)?;
        let binding = binding(stream.get_ref().1, self.tls_key.public())?;
        let mut channel = Channel::new(stream.into(), binding);
        let peer = admit(key);
        let (identity, endorsement, allowed) = (self.identity, self.endorsement.clone(), peer.is_some());
        let greeting = if allowed { greeting } else { Greeting::default() };
        channel.send(&Reply::Hello { identity, endorsement, allowed, greeting }, &[]).await?;
        Ok((channel, peer.ok_or(ChannelError::NotAllowed)?))
    }
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, which docs/security.md lists as a limit")]
fn provider() -> CryptoProvider {
    ring::default_provider()
}

fn certified(identity: &Identity) -> io::Result<Arc<CertifiedKey>> {
    let key =
        ring::sign::any_eddsa_type(&PrivatePkcs8KeyDer::from(identity.pkcs8().as_slice())).map_err(io::Error::other)?;
    Ok(Arc::new(CertifiedKey::new(vec![identity.public().spki().into()], key)))
}

fn peer_key<Side>(connection: &ConnectionCommon<Side>) -> Result<PublicIdentity, ChannelError> {
    let key = connection.peer_certificates().and_then(<[_]>::first).and_then(|key| PublicIdentity::from_spki(key));
    key.filter(|_| connection.alpn_protocol() == Some(ALPN)).ok_or(ChannelError::Protocol)
}

fn binding<Side>(connection: &ConnectionCommon<Side>, worker_key: PublicIdentity) -> io::Result<Binding> {
    let exporter = connection.export_keying_material([0; 32], TLS_EXPORTER, None).map_err(io::Error::other)?;
    Ok(Binding { exporter, tls_key: Digest::of(&worker_key.spki()) })
}

/// Checks the handshake's signature, and leaves the key's owner to the caller.
#[derive(Debug)]
struct Possession;

macro_rules! checks_handshake_signatures {
    () => {
        fn verify_tls12_signature(
            &self,
            _: &[u8],
            _: &CertificateDer<'_>,
            _: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            Err(Error::General("TLS 1.2 is not offered".into()))
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            key: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            let algorithms = provider().signature_verification_algorithms;
            verify_tls13_signature_with_raw_key(
                message,
                &SubjectPublicKeyInfoDer::from(key.as_ref()),
                signature,
                &algorithms,
            )
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            vec![SignatureScheme::ED25519]
        }

        fn requires_raw_public_keys(&self) -> bool {
            true
        }
    };
}

impl ServerCertVerifier for Possession {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    checks_handshake_signatures!();
}

impl ClientCertVerifier for Possession {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    checks_handshake_signatures!();
}
