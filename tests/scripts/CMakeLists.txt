colltool_script_tests()
