use std::collections::BTreeSet;

use phoned_proto::text::quoted;
use phoned_proto::v1::owner_service_server::OwnerService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{afar, caller, local_or_owner, principal};
use super::{Answer, Api, Messages, journal, reply, tokens};
use crate::store::config::check_packages;
use crate::store::{self, Record};

#[tonic::async_trait]
impl OwnerService for Api {
    async fn pause(&self, request: Request<PauseRequest>) -> Answer<PauseResponse> {
        principal(&request, store::Access::Drive)?;
        let record = match afar(&request) {
            Ok(place) => place.record(format!("paused {place}")),
            Err(_) => Record::paused_by(&caller(&request)?),
        };
        self.overlay.pause(record).await?;
        Ok(Response::new(PauseResponse {}))
    }

    async fn resume(&self, request: Request<ResumeRequest>) -> Answer<ResumeResponse> {
        let place = afar(&request)?;
        self.control.end_busy();
        self.overlay.resume(&place).await?;
        Ok(Response::new(ResumeResponse {}))
    }

    async fn create_token(&self, request: Request<CreateTokenRequest>) -> Answer<CreateTokenResponse> {
        let place = afar(&request)?;
        let (view, token) = (self.view(&request)?, tokens::from_proto(request.into_inner().token.unwrap_or_default())?);
        let (connection, described) = (self.how_to_connect(&view).await?, tokens::describe(&token));
        let secret = self.tokens.create(token)?;
        self.control.journal.write(place.record(format!("made the token {described}")));
        Ok(Response::new(CreateTokenResponse { secret, ..connection }))
    }

    async fn list_tokens(&self, request: Request<ListTokensRequest>) -> Answer<ListTokensResponse> {
        principal(&request, store::Access::Owner)?;
        let tokens = self.tokens.list().iter().map(|token| self.token_to_proto(token)).collect();
        Ok(Response::new(ListTokensResponse { tokens }))
    }

    async fn revoke_token(&self, request: Request<RevokeTokenRequest>) -> Answer<RevokeTokenResponse> {
        let place = afar(&request)?;
        let name = &request.get_ref().name;
        let revoked = self.tokens.revoke(name);
        if !revoked.as_ref().is_err_and(|error| error.reason == ErrorReason::NotFound) {
            let unstored = if revoked.is_ok() { "" } else { ", until a restart, since that could not be stored" };
            self.control.journal.write(place.record(format!("revoked the token {name}{unstored}")));
            self.control.revoke(name);
        }
        Ok(revoked.map(|()| Response::new(RevokeTokenResponse {}))?)
    }

    async fn read_journal(&self, request: Request<ReadJournalRequest>) -> Answer<ReadJournalResponse> {
        local_or_owner(&request)?;
        let (filter, limit) = journal::filter(request.into_inner())?;
        let mut entries = self.entries(filter, limit).await?;
        entries.truncate(limit);
        Ok(Response::new(ReadJournalResponse { entries }))
    }

    type WatchJournalStream = Messages<WatchJournalResponse>;

    async fn watch_journal(&self, request: Request<WatchJournalRequest>) -> Answer<Self::WatchJournalStream> {
        let token = principal(&request, store::Access::Owner)?;
        let (filter, channel) = (journal::filter(request.into_inner().filter.unwrap_or_default())?, reply::channel());
        let following = self.clone().follow_journal(filter, channel.0.clone());
        Ok(Response::new(self.produce(&token, channel, following)))
    }

    async fn set_secret(&self, request: Request<SetSecretRequest>) -> Answer<SetSecretResponse> {
        let place = afar(&request)?;
        let SetSecretRequest { secret, value } = request.into_inner();
        let secret = secret.unwrap_or_default();
        check_packages(&secret.apps)?;
        self.masking.secrets.set(secret.clone(), value)?;
        self.control.journal.write(place.record(format!("stored the secret {}", secret.name)));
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
        let place = afar(&request)?;
        self.masking.secrets.delete(&request.get_ref().name)?;
        self.control.journal.write(place.record(format!("deleted the secret {}", request.get_ref().name)));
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
        let place = afar(&request)?;
        let control = self.gate.allowed_controls.withdraw(request.get_ref().id)?;
        self.control.journal.write(place.record(format!(
            "withdrew \"Always allow\" from {} in {}",
            quoted(&control.label),
            control.package
        )));
        Ok(Response::new(WithdrawAllowedControlResponse {}))
    }
}
