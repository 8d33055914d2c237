use std::collections::BTreeSet;

use base64::Engine;
use phoned_proto::text::quoted;
use phoned_proto::v1::owner_service_server::OwnerService;
use phoned_proto::v1::*;
use phoned_proto::{Error, Named};
use tonic::{Request, Response};

use super::request::{app_filter, caller, known, local_or_owner, number, principal, rules};
use super::{Answer, Api};
use crate::lease::rules_to_proto;
use crate::store::config::check_packages;
use crate::store::{self, Principal, Record};

const ACCESS: [(Access, store::Access); 3] =
    [(Access::Read, store::Access::Read), (Access::Drive, store::Access::Drive), (Access::Owner, store::Access::Owner)];

impl Api {
    fn owner_did(&self, text: String) {
        self.control.journal.write(Record::new(EntryKind::Owner, None, text));
    }
}

#[tonic::async_trait]
impl OwnerService for Api {
    async fn pause(&self, request: Request<PauseRequest>) -> Answer<PauseResponse> {
        let is_owner = principal(&request, store::Access::Drive)?.access == store::Access::Owner;
        self.overlay.pause(Some(&caller(&request)?).filter(|_| !is_owner)).await?;
        Ok(Response::new(PauseResponse {}))
    }

    async fn resume(&self, request: Request<ResumeRequest>) -> Answer<ResumeResponse> {
        principal(&request, store::Access::Owner)?;
        self.control.end_busy();
        self.overlay.resume().await?;
        Ok(Response::new(ResumeResponse {}))
    }

    async fn create_token(&self, request: Request<CreateTokenRequest>) -> Answer<CreateTokenResponse> {
        principal(&request, store::Access::Owner)?;
        let token = request.into_inner().token.unwrap_or_default();
        let asked: Access = known("kind of access", token.access)?;
        let (shown, access) = ACCESS.into_iter().find(|(access, _)| *access == asked).unwrap_or(ACCESS[1]);
        let mut made = Principal::new(&token.name, access);
        let apps = app_filter(token.apps)?;
        (made.allow, made.only_apps, made.deny_apps) = (rules(&token.allow)?, apps.only, apps.deny);
        let rules: String = made.allow.iter().map(|rule| format!(", {rule}")).collect();
        let secret = self.tokens.create(made)?;
        self.owner_did(format!("made the token {} ({}{rules})", token.name, shown.name()));

        let (url, loopback_only) = self.addresses.furthest_url();
        let pem = self.addresses.certificate.as_ref().map_or("", |certificate| &certificate.pem);
        let base64: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
        let certificate = base64::prelude::BASE64_STANDARD.decode(base64).map_err(Error::internal)?;
        Ok(Response::new(CreateTokenResponse { secret, url, certificate, loopback_only }))
    }

    async fn list_tokens(&self, request: Request<ListTokensRequest>) -> Answer<ListTokensResponse> {
        principal(&request, store::Access::Owner)?;
        let to_proto = |token: &Principal| Token {
            name: token.name.clone(),
            access: ACCESS
                .into_iter()
                .find(|(_, access)| *access == token.access)
                .map_or(0, |(access, _)| access.into()),
            allow: rules_to_proto(&token.allow),
            apps: Some(AppFilter { only: token.only_apps.clone(), deny: token.deny_apps.clone() }),
            created: token.created.clone(),
        };
        Ok(Response::new(ListTokensResponse {
            tokens: self.tokens.list().iter().map(|token| to_proto(token)).collect(),
        }))
    }

    async fn revoke_token(&self, request: Request<RevokeTokenRequest>) -> Answer<RevokeTokenResponse> {
        principal(&request, store::Access::Owner)?;
        let name = &request.get_ref().name;
        let revoked = self.tokens.revoke(name);
        if !revoked.as_ref().is_err_and(|error| error.reason == ErrorReason::NotFound) {
            let unstored = if revoked.is_ok() { "" } else { ", until a restart, since that could not be stored" };
            self.owner_did(format!("revoked the token {name}{unstored}"));
            self.control.revoke(name);
        }
        Ok(revoked.map(|()| Response::new(RevokeTokenResponse {}))?)
    }

    async fn read_journal(&self, request: Request<ReadJournalRequest>) -> Answer<ReadJournalResponse> {
        local_or_owner(&request)?;
        let (ReadJournalRequest { limit, agent }, journal) = (request.into_inner(), self.control.journal.clone());
        let limit = number("limit", limit, 50, 10_000)? as usize;
        let read = tokio::task::spawn_blocking(move || journal.read(&agent, limit)).await.map_err(Error::internal)?;
        Ok(Response::new(ReadJournalResponse { entries: read.map_err(Error::internal)? }))
    }

    async fn set_secret(&self, request: Request<SetSecretRequest>) -> Answer<SetSecretResponse> {
        principal(&request, store::Access::Owner)?;
        let SetSecretRequest { secret, value } = request.into_inner();
        let secret = secret.unwrap_or_default();
        check_packages(&secret.apps)?;
        self.masking.secrets.set(secret.clone(), value)?;
        self.owner_did(format!("stored the secret {}", secret.name));
        Ok(Response::new(SetSecretResponse {}))
    }

    async fn list_secrets(&self, request: Request<ListSecretsRequest>) -> Answer<ListSecretsResponse> {
        principal(&request, store::Access::Drive)?;
        Ok(Response::new(ListSecretsResponse { secrets: self.masking.secrets.list() }))
    }

    async fn mask_secrets(&self, request: Request<MaskSecretsRequest>) -> Answer<MaskSecretsResponse> {
        let (view, mut texts, mut names) = (self.view(&request)?, request.into_inner().texts, BTreeSet::new());
        for text in &mut texts {
            names.extend(view.secrets().search(text.as_bytes()).found.into_iter().map(|found| found.name));
            view.secrets().mask(text);
        }
        // The caller knew it, or has just guessed it.
        for name in names {
            let text = format!("sent a text that spells out the secret {name}");
            self.control.journal.write(Record::new(EntryKind::Read, Some(&view.caller), text));
        }
        Ok(Response::new(MaskSecretsResponse { texts }))
    }

    async fn delete_secret(&self, request: Request<DeleteSecretRequest>) -> Answer<DeleteSecretResponse> {
        principal(&request, store::Access::Owner)?;
        self.masking.secrets.delete(&request.get_ref().name)?;
        self.owner_did(format!("deleted the secret {}", request.get_ref().name));
        Ok(Response::new(DeleteSecretResponse {}))
    }

    async fn list_allowed_controls(
        &self,
        request: Request<ListAllowedControlsRequest>,
    ) -> Answer<ListAllowedControlsResponse> {
        principal(&request, store::Access::Owner)?;
        Ok(Response::new(ListAllowedControlsResponse { controls: self.gate.allowed_controls.list() }))
    }

    async fn withdraw_allowed_control(
        &self,
        request: Request<WithdrawAllowedControlRequest>,
    ) -> Answer<WithdrawAllowedControlResponse> {
        principal(&request, store::Access::Owner)?;
        let control = self.gate.allowed_controls.withdraw(request.get_ref().id)?;
        self.owner_did(format!("withdrew \"Always allow\" from {} in {}", quoted(&control.label), control.package));
        Ok(Response::new(WithdrawAllowedControlResponse {}))
    }
}
