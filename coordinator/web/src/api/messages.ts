// The coordinator's messages are told apart by their codes, and never by their words.
import type templates from '../../../../shared/src/message/en.json';
import type { Message } from './generated';

export type Code = keyof typeof templates;
export type Coded = Exclude<Message, string>;

export const hasCode = (message: Message | null, ...codes: Code[]): message is Coded =>
  typeof message === 'object' && codes.some((code) => code === message?.code);
