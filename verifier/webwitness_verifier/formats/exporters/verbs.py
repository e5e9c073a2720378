"""What a step did, under its name in the table of actions. A name is looked up, never taken apart."""

from webwitness.runs.reading import Step

# For steps that do not say so themselves: our dialects, and the tools whose runs are imported.
_OTHER_NAMES = {
    "click": (
        "dblclick mouse_click mouse_dblclick click_element click_element_by_index click_at click_coordinates "
        "left_click right_click middle_click double_click triple_click"
    ),
    "hover": "mouse_move hover_element hover_at",
    "focus": "focus_element",
    "type": "fill clear input input_text type_text type_text_at",
    "write": "keyboard_type keyboard_insert_text",
    "check": "uncheck",
    "select": "select_option select_dropdown select_dropdown_option",
    "press": "key keypress keyboard_press send_keys key_combination press_key_combination press_enter",
    "hold": "mouse_down keyboard_down",
    "release": "mouse_up keyboard_up",
    "scroll": "scroll_at scroll_document scroll_up scroll_down scroll_to_text find_text",
    "drag": "drag_and_drop mouse_drag_and_drop pointer_drag drag_drop left_click_drag",
    "slide": "set_slider_value",
    "resize": "resize_element",
    "format": "apply_format",
    "transfer": "transfer_text",
    "read": "read_live_text extract extract_content extract_structured_data",
    "frame": "switch_to_iframe switch_to_main_frame",
    "navigate": "goto go_to_url visit_url",
    "search": "web_search search_google",
    "back": "go_back history_back",
    "forward": "go_forward",
    "reload": "refresh",
    "tab": "tab_focus switch_tab",
    "close_tab": "tab_close",
    "wait": "noop sleep watch_for_text wait_5_seconds open_web_browser",
    "finish": "done send_msg_to_user report_infeasible",
}
_DOES = {name: action for action, names in _OTHER_NAMES.items() for name in names.split()}


def does(step: Step) -> str:
    """An action that is not known keeps its own name."""
    name = step.action["type"]
    return str(step.details.get("does") or _DOES.get(name, name))
