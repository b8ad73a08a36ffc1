// `pipeline review` answers for this file with its own settings. Without them, a decision is a command to paste.
const session = null;
