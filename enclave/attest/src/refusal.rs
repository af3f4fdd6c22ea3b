/// Why a worker was not trusted, and what its administrator can do. None offers simulation as the way out.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum Refusal {
    #[error(
        "its worker does not run in an enclave. Ask its administrator to run it under Gramine, on a machine with SGX. \
         Or pin no measurement, and use --protection ciphertext, which needs no enclave"
    )]
    NoEnclave,
    #[error(
        "its worker only simulates an enclave, so its administrator could read everything. Ask them to run it under \
         Gramine, on a machine with SGX. The protection ciphertext needs no enclave: for that, ask them to start it \
         without --simulate"
    )]
    Simulated,
    #[error(
        "its quote is not from the hardware that it claims. Do not trust this site until that has been looked into"
    )]
    OtherHardware,
    #[error("its collateral cannot be read ({0}). Ask its administrator to fetch the collateral file again")]
    Collateral(String),
    #[error(
        "its collateral has expired, or is not valid yet ({0}). Check this computer's clock, then ask the site's \
         administrator to fetch the collateral again"
    )]
    Expired(String),
    #[error(
        "its quote does not verify ({0}). Ask its administrator to check that the machine is registered with Intel, \
         has current microcode, and serves its own collateral"
    )]
    Unverifiable(String),
    #[error(
        "its quote was not made for this connection: it is a replay, or was relayed from another connection. Ask the \
         site's administrator whether anything between you and the worker terminates TLS"
    )]
    Unbound,
    #[error(
        "it is a debug enclave, whose memory its host can read. Ask its administrator to sign it with sgx.debug = false, \
         or under TDX to start it with neither debugging nor profiling"
    )]
    Debug,
    #[error(
        "its enclave measures {0}, which is not a measurement that you pinned. Compute the measurement of a build \
         that you trust, and pin it for this site (`hadal site approve`, or --measurement)"
    )]
    Measurement(String),
    #[error(
        "its enclave has security version {found}, below the {minimum} that you require. Ask its administrator to upgrade the worker"
    )]
    Svn { found: u16, minimum: u16 },
    #[error(
        "its platform's TCB status is {status} (advisories: {advisories}). Ask its administrator to update the \
         microcode and BIOS, or, if your security reviewer accepts the risk, allow it with --accept-tcb {status}"
    )]
    Tcb { status: String, advisories: String },
}
