import { css } from 'lit';

export const tableStyles = css`
    :host { display: block; padding: 0 16px 16px; }
    table { width: 100%; border-collapse: collapse; }
    th, td { padding: 8px 12px; border-bottom: 1px solid var(--lumo-contrast-10pct); text-align: left; vertical-align: top; }
    th { color: var(--lumo-secondary-text-color); font-size: var(--lumo-font-size-s); font-weight: 500; }
    .quiet { color: var(--lumo-secondary-text-color); font-size: var(--lumo-font-size-s); }
`;
