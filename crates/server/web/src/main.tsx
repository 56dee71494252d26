import { render } from "preact";
import { App } from "./components/app";
import { protectUnsavedDrafts } from "./draft";
import { restoreTheme } from "./theme";
import { watchForTokens } from "./token";

watchForTokens();
protectUnsavedDrafts();
restoreTheme();
render(<App />, document.body);
