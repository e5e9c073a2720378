// What capture/scripts.py declares before the files.
declare const SECRET_NAME: RegExp;
declare const SECRET_AUTOCOMPLETE: RegExp;
declare const LONGEST_NAME: number;
