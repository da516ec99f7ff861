(class_definition name: (identifier) @class)
(function_definition name: (identifier) @function)
(module (expression_statement (assignment
  left: [(identifier) @variable (pattern_list (identifier) @variable)])))
(class_definition body: (block (expression_statement (assignment left: (identifier) @variable))))
(type_alias_statement left: (type (identifier) @type))
[(import_statement) (import_from_statement)] @import
(keyword_argument name: (identifier) @label)
(identifier) @use
