const { recommended } = require("@eslint/js").configs;

// The type checker knows the browser's globals, and finds undefined names.
module.exports = [recommended, { rules: { "no-undef": "off", eqeqeq: "error" } }];
