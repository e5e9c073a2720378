// CodeMirror and Tiptap.
import { javascript } from "@codemirror/lang-javascript";
import { EditorContent, useEditor } from "@tiptap/react";
import StarterKit from "@tiptap/starter-kit";
import CodeMirror, { EditorView } from "@uiw/react-codemirror";
import { useEffect } from "react";
import * as P from "../page.jsx";

const EXTENSIONS = [javascript(), EditorView.contentAttributes.of({ "aria-labelledby": "label" })];
const textOf = (editor) => editor.getText({ blockSeparator: "\n" });
const paragraphs = (text) => text.split("\n").map((line) => `<p>${line}</p>`).join("");

P.show({
  code_editor() {
    const [value, set] = P.useValue("// Your code");
    return <><p id="label">Script</p><CodeMirror height="200px" extensions={EXTENSIONS} value={value} onChange={(code) => set(code)} /></>;
  },
  rich_text() {
    const [value, set] = P.useValue("Hello");
    const editor = useEditor({
      extensions: [StarterKit],
      content: paragraphs("Hello"),
      editorProps: { attributes: { role: "textbox", "aria-labelledby": "label", style: "border: 1px solid #ccc; padding: 8px" } },
      onUpdate: (e) => set(textOf(e.editor)),
    });
    useEffect(() => {
      if (value !== textOf(editor)) editor.commands.setContent(paragraphs(value));
    }, [value]);
    return <><p id="label">Message</p><EditorContent editor={editor} /></>;
  },
});
