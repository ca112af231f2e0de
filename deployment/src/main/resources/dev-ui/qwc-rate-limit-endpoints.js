import { QwcHotReloadElement, html, css } from 'qwc-hot-reload-element';
import { JsonRpc } from 'jsonrpc';
import { tableStyles } from './rate-limit-styles.js';

/** Lists each endpoint with its policies, plans and limits. */
export class QwcRateLimitEndpoints extends QwcHotReloadElement {
    jsonRpc = new JsonRpc(this);

    static properties = { _endpoints: { state: true } };

    static styles = [tableStyles, css`
        .policy + .policy { margin-top: 6px; }
    `];

    connectedCallback() {
        super.connectedCallback();
        this.hotReload();
    }

    async hotReload() {
        this._endpoints = (await this.jsonRpc.getEndpoints()).result;
    }

    render() {
        return html`
            <table>
                <tr><th>Endpoint</th><th>Policies</th></tr>
                ${this._endpoints?.map(endpoint => html`
                    <tr>
                        <td><code>${endpoint.method} ${endpoint.path}</code><div class="quiet">${endpoint.place}</div></td>
                        <td>${endpoint.policies.length ? endpoint.policies.map(describe) : html`<span class="quiet">none</span>`}</td>
                    </tr>`)}
            </table>`;
    }
}

function describe(policy) {
    const notes = [
        `per ${policy.per}`,
        policy.cost > 1 && `cost ${policy.cost}`,
        policy.conditional && 'conditional',
        policy.shadow && 'shadow',
    ].filter(Boolean);
    return html`
        <div class="policy">
            <b>${policy.name}</b> <span class="quiet">${notes.join(', ')}</span>
            <div>${policy.limits.join(' · ')}</div>
        </div>`;
}

customElements.define('qwc-rate-limit-endpoints', QwcRateLimitEndpoints);
