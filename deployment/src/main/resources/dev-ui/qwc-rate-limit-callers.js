import { LitElement, html, css } from 'lit';
import { JsonRpc } from 'jsonrpc';
import '@vaadin/button';
import { tableStyles } from './rate-limit-styles.js';

const REFRESH_MILLIS = 2000;
const MINUTE = 60_000;
const MINUTES_SHOWN = 60;

/** Shows recent callers with their balance and their requests by the minute. */
export class QwcRateLimitCallers extends LitElement {
    jsonRpc = new JsonRpc(this);

    static properties = { _callers: { state: true } };

    static styles = [tableStyles, css`
        td { vertical-align: middle; }
        .name { max-width: 16em; overflow-wrap: anywhere; }
        .balance { text-align: right; font-variant-numeric: tabular-nums; }
        .overdrawn { color: var(--lumo-error-text-color); }
        .chart { display: flex; gap: 1px; height: 40px; border-bottom: 1px solid var(--lumo-contrast-30pct); }
        .minute { display: flex; flex-direction: column-reverse; flex: 1; min-width: 3px; }
        .admitted { background: var(--lumo-primary-color); }
        .refused { background: var(--lumo-error-color); }
        .swatch { display: inline-block; width: 0.7em; height: 0.7em; margin: 0 0.3em 0 1em; }
    `];

    connectedCallback() {
        super.connectedCallback();
        const refresh = () => this._show(this.jsonRpc.getCallers());
        this._timer = setInterval(refresh, REFRESH_MILLIS);
        refresh();
    }

    disconnectedCallback() {
        clearInterval(this._timer);
        super.disconnectedCallback();
    }

    // In a fixed order, so that a row does not move away from under the pointer.
    async _show(call) {
        const order = caller => `${caller.name}\n${caller.policy}\n${caller.id}`;
        this._callers = (await call).result.sort((a, b) => order(a).localeCompare(order(b)));
    }

    render() {
        if (!this._callers?.length) {
            return html`<p class="quiet">No limited request has arrived yet.</p>`;
        }
        return html`
            <table>
                <tr>
                    <th>Caller</th><th>Policy</th><th class="balance">Remaining</th>
                    <th>Last hour<span class="swatch admitted"></span>admitted<span class="swatch refused"></span>refused</th>
                    <th></th>
                </tr>
                ${this._callers.map(caller => this._row(caller))}
            </table>`;
    }

    _row(caller) {
        const reset = () => this._show(this.jsonRpc.reset({ id: caller.id }));
        return html`
            <tr>
                <td class="name">${caller.name}<div class="quiet">${caller.plan}</div></td>
                <td>${caller.policy}<div class="quiet">${caller.limit}</div></td>
                <td class="balance ${caller.remaining < 0 ? 'overdrawn' : ''}">${caller.remaining}</td>
                <td>${chart(caller.usage)}</td>
                <td>${caller.resettable ? html`<vaadin-button theme="small" @click=${reset}>Reset</vaadin-button>` : ''}</td>
            </tr>`;
    }
}

function chart(usage) {
    const last = Math.max(Math.floor(Date.now() / MINUTE) * MINUTE, ...usage.map(counts => counts.minute));
    const highest = Math.max(1, ...usage.map(counts => counts.admitted + counts.refused));
    const bars = Array.from({ length: MINUTES_SHOWN }, (_, i) => {
        const minute = last - (MINUTES_SHOWN - 1 - i) * MINUTE;
        const { admitted = 0, refused = 0 } = usage.find(counts => counts.minute === minute) ?? {};
        const time = new Date(minute).toLocaleTimeString([], { timeStyle: 'short' });
        return html`
            <div class="minute" title="${time}: ${admitted} admitted, ${refused} refused">
                <div class="admitted" style="height: ${100 * admitted / highest}%"></div>
                <div class="refused" style="height: ${100 * refused / highest}%"></div>
            </div>`;
    });
    return html`<div class="chart">${bars}</div>`;
}

customElements.define('qwc-rate-limit-callers', QwcRateLimitCallers);
