executable('temporaries', 'temporaries.c', dependencies: platform_dependencies)
