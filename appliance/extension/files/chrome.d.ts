/** The part of Chrome's API for extensions that this one uses. */
interface ChromeEvent<Arguments extends unknown[]> {
  addListener(listener: (...args: Arguments) => unknown): void;
}

/** A tab, or a frame or worker within it. */
interface Debuggee {
  tabId: number;
  sessionId?: string;
}

declare const chrome: {
  action: {
    onClicked: ChromeEvent<[{ id: number }]>;
    setBadgeText(details: { tabId?: number; text: string }): Promise<void>;
    setBadgeBackgroundColor(details: { tabId?: number; color: string }): Promise<void>;
    setPopup(details: { tabId: number; popup: string }): Promise<void>;
    setTitle(details: { tabId: number; title: string }): Promise<void>;
  };
  debugger: {
    attach(target: Debuggee, version: string): Promise<void>;
    detach(target: Debuggee): Promise<void>;
    getTargets(): Promise<{ tabId?: number; url: string; title: string }[]>;
    sendCommand(target: Debuggee, method: string, params?: object): Promise<any>;
    onEvent: ChromeEvent<[Debuggee, string, any]>;
    onDetach: ChromeEvent<[Debuggee, string]>;
  };
  runtime: {
    sendMessage(message: object): Promise<any>;
    onMessage: ChromeEvent<[any, unknown, (answer: unknown) => void]>;
    onInstalled: ChromeEvent<[{ reason: string }]>;
    onStartup: ChromeEvent<[]>;
  };
  tabs: {
    create(details: { url: string }): Promise<unknown>;
    onCreated: ChromeEvent<[{ id: number; openerTabId?: number }]>;
    onUpdated: ChromeEvent<[number, { status?: string }]>;
  };
};
