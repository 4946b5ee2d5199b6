import * as openid from 'openid-client';
import type { Logger } from 'pino';
import { Problem } from '../problem.ts';
import type { Settings } from '../settings.ts';
import type { ExternalUser } from './sign-in.ts';

const CALLBACK_PATH = '/api/v1/oidc/callback';
const TIMEOUT_S = 10;

/** The authorization code flow with PKCE. The browser keeps the flow's secrets, so any node can finish it. */
export class OidcProvider {
  readonly #settings: Settings;
  readonly #log: Pick<Logger, 'error' | 'warn'>;
  readonly #callbackUrl: string;
  #discovery: Promise<openid.Configuration> | undefined;

  constructor(settings: Settings, log: Pick<Logger, 'error' | 'warn'>) {
    this.#settings = settings;
    this.#log = log;
    this.#callbackUrl = `${settings.publicUrl}${CALLBACK_PATH}`;
  }

  /** Where to send the browser, and what it must bring back in a cookie. */
  async begin(): Promise<{ url: string; flow: string }> {
    const [state, nonce, verifier] = [openid.randomState(), openid.randomNonce(), openid.randomPKCECodeVerifier()];
    const url = openid.buildAuthorizationUrl(await this.#discover(), {
      redirect_uri: this.#callbackUrl,
      scope: this.#settings.oidcScopes,
      state,
      nonce,
      code_challenge: await openid.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, flow: [state, nonce, verifier].join('.') };
  }

  /** `query` is the callback's query string, with its question mark. */
  async finish(query: string, flow: string | undefined): Promise<ExternalUser> {
    const claims = await this.#claims(query, flow);
    const { oidcNameClaim, oidcGroupsClaim } = this.#settings;
    const name = claims[oidcNameClaim];
    if (typeof name !== 'string') {
      const message = `The provider sent no "${oidcNameClaim}" claim. Check oidc-name-claim and oidc-scopes.`;
      throw new Problem('unauthenticated', 'unusable-name', message);
    }
    return {
      source: 'oidc',
      subject: `${claims.iss} ${claims.sub}`,
      name,
      title: typeof claims.name === 'string' ? claims.name : '',
      groups: [claims[oidcGroupsClaim]].flat().filter((group) => typeof group === 'string'),
    };
  }

  async #claims(query: string, flow = ''): Promise<Record<string, unknown>> {
    const [expectedState, expectedNonce, pkceCodeVerifier] = flow.split('.');
    if (!expectedState || !expectedNonce || !pkceCodeVerifier) {
      throw new Problem('unauthenticated', 'sign-in-expired', 'This sign-in took too long or began elsewhere.');
    }
    const provider = await this.#discover();
    try {
      const checks = { expectedState, expectedNonce, pkceCodeVerifier };
      const tokens = await openid.authorizationCodeGrant(provider, new URL(this.#callbackUrl + query), checks);
      // Expecting a nonce makes the library insist on an ID token.
      const claims = tokens.claims() as openid.IDToken;
      const { oidcNameClaim, oidcGroupsClaim } = this.#settings;
      const complete = oidcNameClaim in claims && oidcGroupsClaim in claims;
      if (complete || !provider.serverMetadata().userinfo_endpoint) return claims;
      return { ...(await openid.fetchUserInfo(provider, tokens.access_token, claims.sub)), ...claims };
    } catch (error) {
      this.#log.warn(describe(error), 'an OIDC sign-in failed');
      throw new Problem('unauthenticated', 'provider-refused', 'The provider did not confirm this sign-in.');
    }
  }

  /** On first use, so that a provider that is down cannot keep Belfry from starting. */
  #discover(): Promise<openid.Configuration> {
    const { oidcIssuer = '', oidcClientId = '', oidcClientSecret } = this.#settings;
    const issuer = new URL(oidcIssuer);
    const authentication = oidcClientSecret ? openid.ClientSecretBasic(oidcClientSecret) : openid.None();
    // Without TLS to vouch for the provider, the ID token's signature must.
    const execute =
      issuer.protocol === 'http:' ? [openid.allowInsecureRequests, openid.enableNonRepudiationChecks] : [];
    this.#discovery ??= openid
      .discovery(issuer, oidcClientId, undefined, authentication, { execute, timeout: TIMEOUT_S })
      .catch((error) => {
        this.#discovery = undefined;
        this.#log.error(describe(error), 'the OIDC provider could not be reached');
        throw new Problem(
          'unavailable',
          'provider-unavailable',
          "The provider failed. The server's log has the cause.",
        );
      });
    return this.#discovery;
  }
}

/** Messages only: the library's errors also carry the responses, tokens included. */
function describe(error: unknown): object {
  const { message, cause, error: code } = error as Error & { error?: string };
  return { cause: [message, code, cause instanceof Error && cause.message].filter(Boolean).join(': ') };
}
