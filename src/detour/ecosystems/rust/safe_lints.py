"""The lints whose fix says the same thing in other words.

That a tool is sure of a fix means only that it compiles: clippy is sure of `.next_back()` for
`.last()`, which skips the calls before it. So a lint is left unless it is known.
"""

# An unused variable or result may well be a bug.
_RUSTCS = """
    bare_trait_objects elided_lifetimes_in_paths ellipsis_inclusive_range_patterns
    explicit_outlives_requirements mismatched_lifetime_syntaxes non_shorthand_field_patterns
    redundant_semicolons unused_braces unused_imports unused_labels unused_lifetimes unused_mut
    unused_parens unused_qualifications while_true
"""
# None adds an item, converts a type, changes a value, or drops, delays or repeats a call.
_CLIPPYS = """
    assign_op_pattern bind_instead_of_map blocks_in_conditions bool_assert_comparison
    bool_comparison borrow_deref_ref box_default byte_char_slices bytes_count_to_len bytes_nth
    chars_last_cmp chars_next_cmp clone_on_copy cmp_null collapsible_else_if collapsible_if
    comparison_to_empty default_constructed_unit_structs default_instead_of_iter_empty
    deprecated_cfg_attr deref_addrof derivable_impls doc_lazy_continuation
    doc_overindented_list_items double_comparisons double_parens duration_subsec
    elidable_lifetime_names err_expect excessive_precision explicit_auto_deref
    explicit_deref_methods explicit_into_iter_loop explicit_iter_loop filter_map_identity
    filter_map_next filter_next flat_map_identity flat_map_option for_kv_map get_first
    get_last_with_len identity_op if_not_else ignored_unit_patterns implicit_saturating_add
    implicit_saturating_sub inconsistent_digit_grouping infallible_destructuring_match
    into_iter_on_ref io_other_error is_digit_ascii_radix iter_count iter_kv_map iter_next_slice
    iter_nth iter_nth_zero iter_skip_next large_digit_groups legacy_numeric_constants len_zero
    let_and_return let_unit_value let_with_type_underscore manual_abs_diff manual_bits
    manual_contains manual_filter manual_filter_map manual_find manual_find_map
    manual_flatten manual_is_ascii_check manual_is_variant_and manual_map
    manual_next_back manual_ok_err manual_pattern_char_comparison manual_range_contains
    manual_range_patterns manual_repeat_n manual_split_once manual_str_repeat manual_string_new
    manual_swap manual_unwrap_or manual_while_let_some map_flatten map_identity map_unwrap_or
    match_as_ref match_like_matches_macro match_ref_pats match_result_ok
    mem_replace_option_with_none mem_replace_option_with_some mem_replace_with_default
    mixed_case_hex_literals needless_arbitrary_self_type needless_as_bytes needless_bool
    needless_bool_assign needless_borrow needless_borrowed_reference
    needless_borrows_for_generic_args needless_else needless_late_init needless_lifetimes
    needless_match needless_option_as_deref needless_parens_on_range_literals needless_pub_self
    needless_question_mark needless_raw_string_hashes needless_return
    needless_return_with_question_mark needless_splitn neg_multiply non_minimal_cfg
    nonminimal_bool op_ref option_as_ref_deref option_map_or_none option_map_unit_fn
    partialeq_to_none precedence print_literal print_with_newline println_empty_string ptr_eq
    question_mark redundant_as_str redundant_at_rest_pattern redundant_closure
    redundant_closure_for_method_calls redundant_else redundant_field_names redundant_guards
    redundant_pattern redundant_pattern_matching redundant_slicing redundant_static_lifetimes
    result_map_or_into_option result_map_unit_fn semicolon_if_nothing_returned
    single_char_add_str single_char_pattern single_match single_match_else to_digit_is_some
    toplevel_ref_arg trim_split_whitespace uninlined_format_args unnecessary_lazy_evaluations
    unnecessary_map_or unnecessary_mut_passed unnecessary_owned_empty_strings
    unnecessary_semicolon unnecessary_to_owned unnecessary_trailing_comma
    unneeded_struct_pattern unneeded_wildcard_pattern unnested_or_patterns unreadable_literal
    unused_enumerate_index unused_unit unusual_byte_groupings unwrap_or_default useless_asref
    useless_concat useless_format useless_vec while_let_on_iterator write_literal
    write_with_newline writeln_empty_string
"""
SAFE = frozenset((*_RUSTCS.split(), *(f"clippy::{name}" for name in _CLIPPYS.split())))
# These go by the rest of the block, of which the compiler sees only this build's part.
BY_THE_BLOCK = frozenset({"unused_mut", "unused_labels"})
